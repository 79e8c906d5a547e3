package dev.txqueue.internal.broker.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import dev.txqueue.internal.broker.BrokerHeaders;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.PublishFailures;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A RabbitMQ channel in confirm mode, which sends one batch at a time. */
final class ConfirmedChannel {

    private static final int PERSISTENT = 2;

    private final RabbitConnection connection;
    private final NavigableMap<Long, OutgoingRecord> unanswered = new TreeMap<>();
    private final Set<String> confirmed = new HashSet<>();
    private final Map<String, String> returned = new HashMap<>();
    private volatile @Nullable Channel channel;
    private @Nullable Exception failure;
    private boolean writing;
    private boolean rejected;
    private long progressAt;

    ConfirmedChannel(RabbitConnection connection) {
        this.connection = connection;
    }

    /** Returns once the broker has confirmed all the records. After an exception the channel must be discarded. */
    synchronized void send(List<OutgoingRecord> records, RabbitPublisher.Target target, Duration timeout)
            throws Exception {
        confirmed.clear();
        returned.clear();
        writing = true;
        progressAt = System.nanoTime();
        connection.inBackground(() -> write(records, target));
        while (failure == null && (writing || !unanswered.isEmpty())) {
            long patience = progressAt + timeout.toNanos() - System.nanoTime();
            if (patience <= 0) {
                String alarm = connection.whyBlocked();
                throw alarm == null
                        ? PublishFailures.silence(timeout)
                        : new IOException("RabbitMQ blocks publishers: " + alarm);
            }
            TimeUnit.NANOSECONDS.timedWait(this, patience);
        }
        if (failure != null) {
            throw failure;
        }
        if (rejected) {
            throw new IOException("RabbitMQ rejected messages, as it does when a queue is full or down");
        }
    }

    synchronized boolean isConfirmed(OutgoingRecord record) {
        return confirmed.contains(record.id());
    }

    /** Why no queue took the record. The broker says so ahead of the confirmation, which it sends all the same. */
    synchronized @Nullable String whyReturned(OutgoingRecord record) {
        return returned.get(record.id());
    }

    void discard() {
        fail(new IOException("The channel was discarded"));
        Channel open = channel;
        if (open != null) {
            connection.inBackground(() -> {
                try {
                    open.abort();
                } catch (IOException | RuntimeException ignored) {
                    // It is closed either way.
                }
            });
        }
    }

    private void write(List<OutgoingRecord> records, RabbitPublisher.Target target) {
        try {
            Channel open = channel != null ? channel : open();
            for (OutgoingRecord record : records) {
                if (!expect(open.getNextPublishSeqNo(), record)) {
                    return;
                }
                String routingKey = target.routingKey(record);
                AMQP.BasicProperties properties =
                        properties(record, RabbitPublisher.destination(target.exchange(), routingKey));
                open.basicPublish(target.exchange(), routingKey, true, properties, record.body());
            }
            written();
        } catch (IOException | RuntimeException e) {
            fail(e);
        }
    }

    private Channel open() throws IOException {
        Channel opened = connection.openChannel();
        channel = opened;
        opened.addConfirmListener((tag, more) -> answer(tag, more, true), (tag, more) -> answer(tag, more, false));
        opened.addReturnListener(this::noteReturn);
        opened.addShutdownListener(cause -> fail(new IOException(cause)));
        opened.confirmSelect();
        return opened;
    }

    private static AMQP.BasicProperties properties(OutgoingRecord record, String destination) {
        Map<String, Object> headers = new HashMap<>(record.headersFor(destination));
        if (record.key() != null) {
            headers.put(BrokerHeaders.KEY, record.key());
        }
        return new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .contentType(record.isJson() ? "application/json" : "application/octet-stream")
                .messageId(record.id())
                .type(record.type())
                .headers(headers)
                .build();
    }

    /** Returns whether the batch is still wanted. */
    private synchronized boolean expect(long tag, OutgoingRecord record) {
        unanswered.put(tag, record);
        progressAt = System.nanoTime();
        return failure == null;
    }

    private synchronized void written() {
        writing = false;
        notifyAll();
    }

    private synchronized void fail(Exception cause) {
        failure = failure != null ? failure : cause;
        notifyAll();
    }

    private synchronized void noteReturn(Return notice) {
        returned.put(
                notice.getProperties().getMessageId(),
                "%s from the exchange '%s' for the routing key '%s'"
                        .formatted(notice.getReplyText(), notice.getExchange(), notice.getRoutingKey()));
    }

    private synchronized void answer(long tag, boolean andEarlier, boolean taken) {
        Map<Long, OutgoingRecord> answered = unanswered.subMap(andEarlier ? 0 : tag, true, tag, true);
        if (taken) {
            answered.values().forEach(record -> confirmed.add(record.id()));
        }
        rejected |= !taken;
        answered.clear();
        progressAt = System.nanoTime();
        if (!writing && unanswered.isEmpty()) {
            notifyAll();
        }
    }
}
