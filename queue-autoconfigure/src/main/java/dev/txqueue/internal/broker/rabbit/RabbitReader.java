package dev.txqueue.internal.broker.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import dev.txqueue.internal.broker.BrokerHeaders;
import dev.txqueue.internal.broker.IncomingRecord;
import dev.txqueue.internal.broker.RecordReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;

/** The only consumer of one RabbitMQ queue or stream, since two would store a key's messages out of order. */
public final class RabbitReader implements RecordReader {

    private static final Duration STANDBY = Duration.ofSeconds(3);

    private static final Duration RESUME_WITHIN = Duration.ofSeconds(5);

    private final RabbitConnection connection;
    private final String queue;
    private final String source;
    private final int batchSize;
    private final Supplier<Map<String, String>> storedPositions;
    private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    private @Nullable Channel channel;
    private boolean isStream;

    /** Where a stream was resumed, until the first delivery has been compared with it. */
    private @Nullable StreamPosition resumedAt;

    private long standingByUntil = System.nanoTime();
    private long unacknowledged;
    private volatile @Nullable IOException ended;

    public RabbitReader(
            AbstractConnectionFactory factory,
            String queue,
            int batchSize,
            Supplier<Map<String, String>> storedPositions)
            throws IOException, TimeoutException {
        this.connection = new RabbitConnection(factory, "txqueue-inbox-" + queue);
        this.queue = queue;
        this.source = "rabbit:" + queue;
        this.batchSize = batchSize;
        this.storedPositions = storedPositions;
    }

    @Override
    public Batch poll(Duration wait) throws IOException, InterruptedException {
        if (channel == null && System.nanoTime() - standingByUntil >= 0) {
            consume();
        }
        StreamPosition expected = resumedAt;
        resumedAt = null;
        Delivery first = deliveries.poll((expected == null ? wait : RESUME_WITHIN).toNanos(), TimeUnit.NANOSECONDS);
        IOException failure = ended;
        if (failure != null) {
            throw failure;
        }
        if (first == null && expected != null) {
            throw new IOException(
                    ("The RabbitMQ stream '%s' has nothing at offset %d, where the inbox stopped. If the stream"
                                    + " was made again, delete its row from the table inbox_position")
                            .formatted(queue, expected.offset()));
        }
        if (first == null) {
            return Batch.EMPTY;
        }
        List<Delivery> batch = new ArrayList<>(List.of(first));
        deliveries.drainTo(batch);
        Delivery last = batch.get(batch.size() - 1);
        StreamPosition found = expected == null ? null : positionOf(first);
        if (expected != null && expected.equals(found)) {
            batch.remove(0);
        } else if (expected != null && found != null && found.offset() <= expected.offset()) {
            ended = new IOException("The RabbitMQ stream '" + queue + "' was made again, and is read from its start");
            return new Batch(List.of(), Map.of(source, StreamPosition.FIRST));
        }
        unacknowledged = last.getEnvelope().getDeliveryTag();
        StreamPosition reached = positionOf(last);
        return new Batch(
                batch.stream().map(this::incoming).toList(),
                reached == null ? Map.of() : Map.of(source, reached.toString()));
    }

    @Override
    public void acknowledge() throws IOException {
        if (unacknowledged != 0) {
            requireNonNull(channel).basicAck(unacknowledged, true);
            unacknowledged = 0;
        }
    }

    @Override
    public void close() {
        connection.close();
    }

    private void consume() throws IOException {
        Channel lock = connection.openChannel();
        if (!lock(lock)) {
            standingByUntil = System.nanoTime() + STANDBY.toNanos();
            return;
        }
        // The last holder's messages are back in their places only once its consumer is gone.
        if (lock.queueDeclarePassive(queue).getConsumerCount() > 0) {
            throw new IOException("The RabbitMQ queue '" + queue + "' has another consumer");
        }
        StreamPosition stored = StreamPosition.parse(storedPositions.get().getOrDefault(source, StreamPosition.FIRST));
        try {
            subscribe(Map.of(StreamPosition.OFFSET, stored == null ? StreamPosition.FIRST : stored.offset()));
            isStream = true;
            resumedAt = stored;
        } catch (IOException e) {
            // AMQP cannot ask for a queue's type, but only a stream takes an offset.
            if (RabbitConnection.replyCode(e) != AMQP.PRECONDITION_FAILED) {
                throw e;
            }
            subscribe(Map.of());
        }
    }

    private void subscribe(Map<String, Object> arguments) throws IOException {
        Channel opened = connection.openChannel();
        opened.basicQos(batchSize);
        opened.basicConsume(queue, false, arguments, (tag, delivery) -> deliveries.add(delivery), this::cancelled);
        opened.addShutdownListener(signal -> ended = new IOException(signal));
        channel = opened;
    }

    /**
     * The lock is an exclusive queue that goes away with the connection. Quorum queues ignore an exclusive consumer,
     * and those with a single active consumer refuse one.
     */
    private boolean lock(Channel opened) throws IOException {
        String lock = "txqueue.inbox." + queue;
        try {
            opened.queueDeclare(lock, false, true, true, Map.of("x-queue-type", "classic"));
            opened.basicConsume(lock, true, (tag, delivery) -> {}, this::cancelled);
            return true;
        } catch (IOException e) {
            if (RabbitConnection.replyCode(e) == AMQP.RESOURCE_LOCKED) {
                return false;
            }
            throw e;
        }
    }

    private void cancelled(String consumerTag) {
        ended = new IOException("RabbitMQ cancelled the consumer of '" + queue + "'");
    }

    private @Nullable StreamPosition positionOf(Delivery delivery) {
        return isStream ? StreamPosition.of(delivery) : null;
    }

    private IncomingRecord incoming(Delivery delivery) {
        AMQP.BasicProperties properties = delivery.getProperties();
        Map<String, String> headers = new TreeMap<>();
        if (properties.getHeaders() != null) {
            properties.getHeaders().forEach((name, value) -> headers.put(name, text(value)));
        }
        StreamPosition inStream = positionOf(delivery);
        // A made-up position still makes it safe to store the message again when a commit's answer was lost.
        String position =
                inStream != null ? source + ":" + inStream : UUID.randomUUID().toString();
        String destination = RabbitPublisher.destination(
                delivery.getEnvelope().getExchange(), delivery.getEnvelope().getRoutingKey());
        return new IncomingRecord(
                position,
                destination,
                properties.getMessageId(),
                properties.getType(),
                headers.get(BrokerHeaders.KEY),
                headers,
                delivery.getBody());
    }

    private static String text(@Nullable Object value) {
        if (value instanceof LongString string) {
            return IncomingRecord.text(string.getBytes());
        } else if (value instanceof byte[] bytes) {
            return IncomingRecord.text(bytes);
        } else if (value instanceof Date time) {
            return time.toInstant().toString();
        }
        return Objects.toString(value, "");
    }
}
