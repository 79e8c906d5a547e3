package dev.txqueue.internal.broker.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.springframework.amqp.rabbit.connection.Connection;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.core.NestedExceptionUtils;

/** Channels of TxQueue's own on the application's connection. A cached one would carry our modes to its next user. */
final class RabbitChannels implements AutoCloseable {

    private final Connection borrowed;
    private final com.rabbitmq.client.Connection connection;

    RabbitChannels(ConnectionFactory factory) throws IOException, TimeoutException {
        borrowed = factory.createConnection();
        try {
            // Spring replaces a lost connection only when it is asked for a channel.
            borrowed.createChannel(false).close();
            connection = requireNonNull(borrowed.getDelegate(), "The ConnectionFactory hides its connection");
        } catch (IOException | TimeoutException | RuntimeException e) {
            borrowed.close();
            throw e;
        }
    }

    Channel open() throws IOException {
        return connection.openChannel().orElseThrow(() -> new IOException("The connection has no free channel"));
    }

    static void discard(Channel channel) {
        try {
            channel.abort();
        } catch (IOException | RuntimeException ignored) {
            // It is closed either way.
        }
    }

    /** The reply code with which the broker closed a channel, or zero if that is not what happened. */
    static int replyCode(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error) instanceof ShutdownSignalException signal
                        && signal.getReason() instanceof AMQP.Channel.Close close
                ? close.getReplyCode()
                : 0;
    }

    /** Hands the connection back to its factory. */
    @Override
    public void close() {
        borrowed.close();
    }
}
