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
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A RabbitMQ channel in confirm mode, which sends one batch at a time. */
final class ConfirmedChannel {

    private static final int PERSISTENT = 2;

    private final Channel channel;
    private final NavigableMap<Long, OutgoingRecord> unanswered = new TreeMap<>();
    private final Set<String> confirmed = new HashSet<>();
    private final Map<String, String> returned = new HashMap<>();
    private boolean rejected;
    private long answeredAt;

    ConfirmedChannel(Channel channel) throws IOException {
        this.channel = channel;
        channel.addConfirmListener((tag, more) -> answer(tag, more, true), (tag, more) -> answer(tag, more, false));
        channel.addReturnListener(this::noteReturn);
        channel.addShutdownListener(cause -> answer(0, false, false));
        channel.confirmSelect();
    }

    /** Returns once the broker has confirmed all the records. After an exception the channel must be discarded. */
    void send(List<OutgoingRecord> records, RabbitPublisher.Target target, Duration timeout)
            throws IOException, TimeoutException, InterruptedException {
        reset();
        for (OutgoingRecord record : records) {
            expect(channel.getNextPublishSeqNo(), record);
            channel.basicPublish(target.exchange(), target.routingKey(record), true, properties(record), record.body());
        }
        awaitAnswers(timeout);
    }

    synchronized boolean isConfirmed(OutgoingRecord record) {
        return confirmed.contains(record.id());
    }

    /** Why no queue took the record. The broker says so ahead of the confirmation, which it sends all the same. */
    synchronized @Nullable String whyReturned(OutgoingRecord record) {
        return returned.get(record.id());
    }

    void discard() {
        RabbitChannels.discard(channel);
    }

    private static AMQP.BasicProperties properties(OutgoingRecord record) {
        Map<String, Object> headers = new HashMap<>(record.headers());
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

    private synchronized void reset() {
        confirmed.clear();
        returned.clear();
    }

    private synchronized void expect(long tag, OutgoingRecord record) {
        unanswered.put(tag, record);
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
        answeredAt = System.nanoTime();
        if (unanswered.isEmpty() || !channel.isOpen()) {
            notifyAll();
        }
    }

    private synchronized void awaitAnswers(Duration timeout)
            throws IOException, TimeoutException, InterruptedException {
        answeredAt = System.nanoTime();
        while (!unanswered.isEmpty() && channel.isOpen()) {
            long patience = answeredAt + timeout.toNanos() - System.nanoTime();
            if (patience <= 0) {
                throw PublishFailures.silence(timeout);
            }
            TimeUnit.NANOSECONDS.timedWait(this, patience);
        }
        if (!channel.isOpen()) {
            throw new IOException(channel.getCloseReason());
        }
        if (rejected) {
            throw new IOException("RabbitMQ rejected messages, as it does when a queue is full or down");
        }
    }
}
