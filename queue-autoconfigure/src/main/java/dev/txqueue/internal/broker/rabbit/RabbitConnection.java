package dev.txqueue.internal.broker.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.AMQConnection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * A connection of TxQueue's own, made with the application's settings. On a shared one, an oversize message would cut
 * off everyone, and a write that the broker blocks could not be ended.
 */
final class RabbitConnection implements AutoCloseable {

    private static final int CALL_TIMEOUT_MILLIS = 30_000;
    private static final int CLOSE_TIMEOUT_MILLIS = 1_000;
    private static final int IDLE_THREAD_SECONDS = 5;

    /** Never shut down, since the client hands it work after a close. Its threads end by themselves. */
    private final ExecutorService background;

    private final AMQConnection connection;
    private volatile @Nullable String whyBlocked;

    RabbitConnection(AbstractConnectionFactory application, String name) throws IOException, TimeoutException {
        CustomizableThreadFactory threads = new CustomizableThreadFactory(name + "-");
        threads.setDaemon(true);
        background = new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_THREAD_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), threads);
        ConnectionFactory factory = application.getRabbitConnectionFactory().clone();
        factory.setAutomaticRecoveryEnabled(false);
        factory.setChannelRpcTimeout(CALL_TIMEOUT_MILLIS);
        // Without this, closing a socket waits for ever to flush it.
        factory.setShutdownExecutor(background);
        // The client drops the connection over a larger body, which spends a delivery of every prefetched message.
        factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
        connection = (AMQConnection) factory.newConnection(List.of(nodeOf(application)), name);
        connection.addBlockedListener(reason -> whyBlocked = reason, () -> whyBlocked = null);
    }

    Channel openChannel() throws IOException {
        return connection.openChannel().orElseThrow(() -> new IOException("The connection has no free channel"));
    }

    /** Runs calls that may block on the socket, where neither a timeout nor an interrupt reaches them. */
    void inBackground(Runnable calls) {
        background.execute(calls);
    }

    /** The alarm for which the broker has stopped reading, if any. */
    @Nullable
    String whyBlocked() {
        return whyBlocked;
    }

    /** The reply code with which the broker closed a channel, or zero if that is not what happened. */
    static int replyCode(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error) instanceof ShutdownSignalException signal
                        && signal.getReason() instanceof AMQP.Channel.Close close
                ? close.getReplyCode()
                : 0;
    }

    /** Takes a few seconds at most, and ends every call that is under way. */
    @Override
    public void close() {
        CompletableFuture.runAsync(() -> connection.abort(CLOSE_TIMEOUT_MILLIS), background)
                .orTimeout(CLOSE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionallyAsync(
                        stuck -> {
                            connection.getFrameHandler().close();
                            return null;
                        },
                        background)
                .join();
    }

    /** Spring chooses among the addresses. Its connecting also declares the application's exchanges and queues. */
    private static Address nodeOf(AbstractConnectionFactory application) throws IOException, TimeoutException {
        try (var shared = application.createConnection()) {
            if (!shared.isOpen()) {
                // Spring replaces a lost connection only when it is asked for a channel.
                shared.createChannel(false).close();
            }
            Connection open = requireNonNull(shared.getDelegate(), "The ConnectionFactory hides its connection");
            // The name as it was given, which TLS checks, with no reverse look-up.
            return new Address(new InetSocketAddress(open.getAddress(), 0).getHostString(), open.getPort());
        }
    }
}
