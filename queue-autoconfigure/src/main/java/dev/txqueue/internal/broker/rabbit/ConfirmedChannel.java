package dev.txqueue.internal.broker.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import dev.txqueue.internal.broker.Failures;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.Wire;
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

    /** Returns once the broker has confirmed all the parcels. After an exception the channel must be discarded. */
    void send(List<OutgoingRecord> parcels, RabbitPublisher.Target target, Duration timeout)
            throws IOException, TimeoutException, InterruptedException {
        reset();
        for (OutgoingRecord parcel : parcels) {
            expect(channel.getNextPublishSeqNo(), parcel);
            channel.basicPublish(target.exchange(), target.routingKey(parcel), true, properties(parcel), parcel.body());
        }
        awaitAnswers(timeout);
    }

    synchronized boolean isConfirmed(OutgoingRecord parcel) {
        return confirmed.contains(parcel.id());
    }

    /** Why no queue took the parcel. The broker says so ahead of the confirmation, which it sends all the same. */
    synchronized @Nullable String whyReturned(OutgoingRecord parcel) {
        return returned.get(parcel.id());
    }

    void discard() {
        RabbitChannels.discard(channel);
    }

    private static AMQP.BasicProperties properties(OutgoingRecord parcel) {
        Map<String, Object> headers = new HashMap<>(parcel.headers());
        if (parcel.key() != null) {
            headers.put(Wire.KEY, parcel.key());
        }
        return new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .contentType(parcel.isJson() ? "application/json" : "application/octet-stream")
                .messageId(parcel.id())
                .type(parcel.type())
                .headers(headers)
                .build();
    }

    private synchronized void reset() {
        confirmed.clear();
        returned.clear();
    }

    private synchronized void expect(long tag, OutgoingRecord parcel) {
        unanswered.put(tag, parcel);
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
            answered.values().forEach(parcel -> confirmed.add(parcel.id()));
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
                throw Failures.silence(timeout);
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
