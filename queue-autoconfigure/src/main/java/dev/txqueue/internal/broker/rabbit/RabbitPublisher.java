package dev.txqueue.internal.broker.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.txqueue.DeadLetterException;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.handler.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.core.NestedExceptionUtils;

/** Sends to one RabbitMQ exchange, with a channel for each batch that is under way. */
public final class RabbitPublisher implements Publisher {

    /**
     * Where records go.
     *
     * @param routingKey that of all records, or null for each one's type name and else the queue's
     */
    public record Target(String exchange, @Nullable String routingKey, String queue) {

        String routingKey(OutgoingRecord record) {
            return routingKey != null ? routingKey : Objects.requireNonNullElse(record.type(), queue);
        }
    }

    private final RabbitConnection connection;
    private final Target target;
    private final Duration timeout;
    private final Queue<ConfirmedChannel> idle = new ConcurrentLinkedQueue<>();

    private RabbitPublisher(RabbitConnection connection, Target target, Duration timeout) {
        this.connection = connection;
        this.target = target;
        this.timeout = timeout;
    }

    /** Throws unless the broker answers and has the exchange. */
    public static Publisher connect(AbstractConnectionFactory factory, Target target, Duration timeout)
            throws IOException, TimeoutException {
        RabbitConnection connection = new RabbitConnection(factory, "txqueue-relay-" + target.queue());
        try (Channel channel = connection.openChannel()) {
            if (!target.exchange().isEmpty()) {
                channel.exchangeDeclarePassive(target.exchange());
            }
        } catch (IOException | TimeoutException | RuntimeException e) {
            connection.close();
            throw e;
        }
        return new RabbitPublisher(connection, target, timeout);
    }

    /** Where a message was sent, as its consumer sees it too. */
    static String destination(String exchange, String routingKey) {
        return exchange + "\n" + routingKey;
    }

    @Override
    public Map<Integer, Throwable> publish(List<OutgoingRecord> records) {
        ConfirmedChannel channel = Objects.requireNonNullElseGet(idle.poll(), () -> new ConfirmedChannel(connection));
        try {
            channel.send(records, target, timeout);
        } catch (Exception e) {
            channel.discard();
            return afterFailure(records, channel, e);
        }
        Map<Integer, Throwable> failures = unroutable(records, channel);
        idle.add(channel);

        return failures;
    }

    @Override
    public void close() {
        connection.close();
    }

    private Map<Integer, Throwable> afterFailure(
            List<OutgoingRecord> records, ConfirmedChannel channel, Exception error) {
        // The client throws for a header that does not fit the protocol.
        boolean refused = error instanceof IllegalArgumentException
                || RabbitConnection.replyCode(error) == AMQP.PRECONDITION_FAILED;
        if (refused && records.size() == 1) {
            String why = NestedExceptionUtils.getMostSpecificCause(error).getMessage();
            return Map.of(0, new DeadLetterException("RabbitMQ refused the message: " + why, error));
        }
        // The returns are read last, since each comes ahead of its confirmation.
        List<Integer> unconfirmed = IntStream.range(0, records.size())
                .filter(i -> !channel.isConfirmed(records.get(i)))
                .boxed()
                .toList();
        Map<Integer, Throwable> failures = unroutable(records, channel);
        Throwable unavailable =
                refused ? null : new UnavailableException(error instanceof InterruptedException ? null : error);
        for (int i : unconfirmed) {
            // A refusal closes the channel and names no message, so the rest go one by one.
            Throwable failure = unavailable != null
                    ? unavailable
                    : publish(List.of(records.get(i))).get(0);
            failures.compute(i, (position, earlier) -> failure);
            unavailable = failure instanceof UnavailableException ? failure : null;
        }
        return failures;
    }

    /** These are retried like any failure, because the queue or its binding may be about to be declared. */
    private static Map<Integer, Throwable> unroutable(List<OutgoingRecord> records, ConfirmedChannel channel) {
        Map<Integer, Throwable> failures = new HashMap<>();
        for (int i = 0; i < records.size(); i++) {
            String why = channel.whyReturned(records.get(i));
            if (why != null) {
                failures.put(i, new AmqpException("RabbitMQ routed the message to no queue: " + why));
            }
        }
        return failures;
    }
}
