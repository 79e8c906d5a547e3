package dev.txqueue.internal.store;

import dev.txqueue.DeadLetter;
import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Limits;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Envelope;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicies;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a message becomes a dead letter, and how it stops being one. */
public final class DeadLetters {

    private final Sending sending;
    private final Subscriptions subscriptions;
    private final Endings endings;
    private final QueuePolicies policies;

    public DeadLetters(Sending sending, Subscriptions subscriptions, Endings endings, QueuePolicies policies) {
        this.sending = sending;
        this.subscriptions = subscriptions;
        this.endings = endings;
        this.policies = policies;
    }

    /**
     * The topic on which a queue's deaths are announced, and the queue that its dead-letter listeners subscribe to it.
     * A notice has the letter's type and headers, and its id as the payload.
     */
    public static String noticesOf(String queue) {
        return Limits.RESERVED_PREFIX + "dead." + queue;
    }

    public static Content notice(long letter, @Nullable String type, @Nullable String headers) {
        byte[] id = Long.toString(letter).getBytes(StandardCharsets.UTF_8);
        return new Content(type, headers, new Encoded(JsonPayloadCodec.NAME, id), null, false);
    }

    /** Returns false if there is no such letter, or if it was published to a topic that still has no subscriber. */
    public boolean redrive(Session session, long id) {
        return MessageRow.lock(session, id).filter(row -> redrive(session, row)).isPresent();
    }

    /** The same for many, in order. Waits for no message's lock. */
    public BatchResult redrive(Session session, List<Long> ids) {
        return BatchResult.upToFirstLocked(session, ids, rows ->
                (int) rows.stream().filter(row -> redrive(session, row)).count());
    }

    private boolean redrive(Session session, MessageRow row) {
        if (!row.isDead()) {
            return false;
        }
        if (DeadLetter.Reason.NO_SUBSCRIBER.name().equals(row.deadReason())) {
            return publishAgain(session, row);
        }
        boolean rejoins = row.state() != State.DEAD_HOLDING_KEY && (row.orderingKey() != null || row.group() != null);
        session.sql("redrive")
                .with("id", row.id())
                .with("state", rejoins ? State.BLOCKED : State.WAITING)
                .with("now", session.now())
                .update();
        if (rejoins) {
            Endings.nudge(session, row, session.now());
        }
        session.wake(row.queue(), session.now());
        return true;
    }

    public boolean discard(Session session, long id) {
        Optional<MessageRow> row = MessageRow.lock(session, id).filter(MessageRow::isDead);
        endings.delete(session, row.stream().toList());
        return row.isPresent();
    }

    public void bury(Session session, StoredMessage message, MessageRow row, DeliveryOutcome.Dead outcome) {
        boolean holdsKey = outcome.holdsKey() && message.orderingKey() != null;
        session.sql("bury")
                .with("id", message.id())
                .with("state", holdsKey ? State.DEAD_HOLDING_KEY : State.DEAD)
                .with("attempts", message.attempts() + (outcome.failedAttempt() ? 1 : 0))
                .with("now", session.now())
                .with("reason", outcome.reason().name())
                .with("error", outcome.failure().summary())
                .later();
        if (!holdsKey) {
            Endings.nudge(session, row, session.now());
        }
        if (message.wantsReply()) {
            Replies.fail(
                    session,
                    message.id(),
                    "it became a dead letter: " + outcome.failure().summary());
        }
        Content notice = notice(message.id(), message.type(), message.headers());
        for (String queue : subscriptions.queuesOf(session, noticesOf(message.queue()))) {
            sending.insert(session, Envelope.plain(queue), List.of(notice));
        }
    }

    private boolean publishAgain(Session session, MessageRow row) {
        List<String> queues = subscriptions.queuesOf(session, row.queue());
        if (queues.isEmpty()) {
            return false;
        }
        StoredMessage message = session.sql("read-message")
                .with("id", row.id())
                .single(found -> StoredMessage.read(row.queue(), found));
        Long ttl = message.expiresAt() == 0 ? null : Math.max(1, message.expiresAt() - message.dueAt());
        Content content = new Content(message.type(), message.headers(), message.payload(), ttl, message.atMostOnce());
        for (String queue : queues) {
            Envelope envelope = new Envelope(
                    queue,
                    0,
                    message.dueAt(),
                    message.priority(),
                    message.orderingKey(),
                    message.group(),
                    message.dedupKey(),
                    Micros.of(policies.of(queue).dedupWindow()),
                    false,
                    false);
            sending.insert(session, envelope, List.of(content));
        }
        endings.delete(session, List.of(row));
        return true;
    }
}
