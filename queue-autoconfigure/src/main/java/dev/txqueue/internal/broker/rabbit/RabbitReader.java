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
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.util.StringUtils;

/** The only consumer of one RabbitMQ queue, since two would store a key's messages out of order. */
public final class RabbitReader implements RecordReader {

    private static final Duration STANDBY = Duration.ofSeconds(3);

    private final RabbitChannels channels;
    private final String queue;
    private final int batchSize;
    private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    private @Nullable Channel channel;
    private long standingByUntil = System.nanoTime();
    private long unacknowledged;
    private volatile @Nullable IOException ended;

    public RabbitReader(ConnectionFactory factory, String queue, int batchSize) throws IOException, TimeoutException {
        this.channels = new RabbitChannels(factory);
        this.queue = queue;
        this.batchSize = batchSize;
    }

    @Override
    public List<IncomingRecord> poll(Duration wait) throws IOException, InterruptedException {
        if (channel == null && System.nanoTime() - standingByUntil >= 0) {
            consume();
        }
        Delivery first = deliveries.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        IOException failure = ended;
        if (failure != null) {
            throw failure;
        }
        if (first == null) {
            return List.of();
        }
        List<Delivery> batch = new ArrayList<>(List.of(first));
        deliveries.drainTo(batch);
        unacknowledged = batch.get(batch.size() - 1).getEnvelope().getDeliveryTag();
        return batch.stream().map(RabbitReader::arrival).toList();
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
        if (channel != null) {
            RabbitChannels.discard(channel);
        }
        channels.close();
    }

    private void consume() throws IOException {
        Channel opened = channels.open();
        channel = opened;
        if (!lock(opened)) {
            channel = null;
            standingByUntil = System.nanoTime() + STANDBY.toNanos();
            return;
        }
        // The last holder's messages are back in their places only once its consumer is gone.
        if (opened.queueDeclarePassive(queue).getConsumerCount() > 0) {
            throw new IOException("The RabbitMQ queue '" + queue + "' has another consumer");
        }
        opened.basicQos(batchSize);
        opened.basicConsume(
                queue,
                (tag, delivery) -> deliveries.add(delivery),
                this::cancelled,
                (tag, signal) -> ended = new IOException(signal));
    }

    /**
     * The lock is an exclusive queue that goes away with the channel. Quorum queues ignore an exclusive consumer, and
     * those with a single active consumer refuse one.
     */
    private boolean lock(Channel opened) throws IOException {
        String lock = "txqueue.inbox." + queue;
        try {
            opened.queueDeclare(lock, false, true, true, Map.of("x-queue-type", "classic"));
            opened.basicConsume(lock, true, (tag, delivery) -> {}, this::cancelled);
            return true;
        } catch (IOException e) {
            if (RabbitChannels.replyCode(e) == AMQP.RESOURCE_LOCKED) {
                return false;
            }
            throw e;
        }
    }

    private void cancelled(String consumerTag) {
        ended = new IOException("RabbitMQ cancelled the consumer of '" + queue + "'");
    }

    private static IncomingRecord arrival(Delivery delivery) {
        AMQP.BasicProperties properties = delivery.getProperties();
        Map<String, String> headers = new TreeMap<>();
        if (properties.getHeaders() != null) {
            properties.getHeaders().forEach((name, value) -> headers.put(name, text(value)));
        }
        // A made-up id still makes it safe to store the message again when a commit's answer was lost.
        String id = StringUtils.hasLength(properties.getMessageId())
                ? properties.getMessageId()
                : UUID.randomUUID().toString();
        return new IncomingRecord(
                id, properties.getType(), headers.get(BrokerHeaders.KEY), headers, delivery.getBody());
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
