package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.Endings;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.MessageRow;
import dev.txqueue.internal.store.Replies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes outcomes down, each fenced by its lease token. */
public final class Settler {

    /** What came of a settlement. */
    public enum Result {
        APPLIED,
        /** The message was cancelled while it ran, and has ended instead. */
        CANCELLED,
        /** The database agrees that its ttl has passed. Where it does not, the message goes back to the queue. */
        EXPIRED,
        /** The lease is lost, and nothing changed. */
        FENCED,
        /** Someone else has locked the message, or the dedup key that its cancel would free. Try again. */
        BUSY
    }

    private final String node;
    private final Leasing leasing;
    private final Journal journal;
    private final Endings endings;
    private final DeadLetters deadLetters;
    private final boolean commitsAreReal;

    public Settler(
            String node,
            Leasing leasing,
            Journal journal,
            Endings endings,
            DeadLetters deadLetters,
            boolean commitsAreReal) {
        this.commitsAreReal = commitsAreReal;
        this.node = node;
        this.leasing = leasing;
        this.journal = journal;
        this.endings = endings;
        this.deadLetters = deadLetters;
    }

    /** Settles in a transaction of TxQueue's own, without waiting for any message or key. The results are in order. */
    public List<Result> apply(Session session, List<Settlement> settlements) {
        return apply(session, settlements, false);
    }

    /** Settles a message that the caller has locked. It waits for the dedup key, and so is never busy. */
    public Result applyLocked(Session session, Settlement settlement) {
        return apply(session, List.of(settlement), true).get(0);
    }

    private List<Result> apply(Session session, List<Settlement> settlements, boolean mayWait) {
        List<Long> ids = settlements.stream().map(it -> it.message().id()).toList();
        Map<Long, MessageRow> locked = MessageRow.tryLock(session, ids);
        Map<Long, MessageRow> busy = MessageRow.peek(
                session, ids.stream().filter(id -> !locked.containsKey(id)).toList());

        List<Result> results = new ArrayList<>();
        List<Settlement> acks = new ArrayList<>();
        List<MessageRow> expired = new ArrayList<>();
        List<MessageRow> cancelled = new ArrayList<>();
        for (Settlement settlement : settlements) {
            StoredMessage message = settlement.message();
            MessageRow row = locked.getOrDefault(message.id(), busy.get(message.id()));
            Result result = Result.APPLIED;
            if (row == null || !row.isHeldBy(message.token())) {
                result = Result.FENCED;
            } else if (busy.containsKey(message.id())) {
                result = Result.BUSY;
            } else if (settlement.outcome() instanceof DeliveryOutcome.Ack) {
                acks.add(settlement);
            } else if (row.cancelled() && !mayWait && !Endings.tryLockDedupKey(session, row)) {
                result = Result.BUSY;
            } else if (row.cancelled()) {
                cancelled.add(row);
                result = Result.CANCELLED;
            } else if (settlement.outcome() instanceof DeliveryOutcome.Expire && message.expiresAt() <= session.now()) {
                expired.add(row);
                result = Result.EXPIRED;
            } else {
                keep(session, settlement, row);
            }
            results.add(result);
        }
        acknowledge(session, acks);
        endings.delete(session, expired);
        endings.cancel(session, cancelled);
        return results;
    }

    /** Acks in any transaction. Returns false if a lease is lost, and the transaction must then roll back. */
    public boolean acknowledge(Session session, List<Settlement> acks) {
        if (acks.isEmpty()) {
            return true;
        }
        if (!leasing.ack(session, acks.stream().map(Settlement::message).toList())
                .isEmpty()) {
            return false;
        }
        for (Settlement settlement : acks) {
            StoredMessage message = settlement.message();
            DeliveryOutcome.Ack ack = (DeliveryOutcome.Ack) settlement.outcome();
            if (message.hasKeyOrGroup()) {
                session.wake(message.queue(), session.now());
            }
            if (message.wantsReply()) {
                Replies.answer(session, message.id(), ack.reply());
            }
            if (ack.retention() > 0) {
                journal.addAttempt(session, message.id(), settlement.startedAt(), node, null);
            }
            if (ack.retention() > 0 || ack.journaled()) {
                journal.retain(session, message, ack.retention());
            }
        }
        return true;
    }

    /** Whether {@link #acknowledgeAndCommit} can write these: deleting one row must be all that there is to do. */
    public boolean canCarryCommit(List<Settlement> acks) {
        Settlement first = acks.get(0);
        return commitsAreReal
                && leasing.acksWithCommit()
                && acks.size() == 1
                && first.isPlainAck()
                && !first.message().hasKeyOrGroup();
    }

    /**
     * Sends the transaction's COMMIT along with its ack, which spares a transactional listener one round trip in three.
     * Returns false if the lease is lost. Nothing has then been committed, and the transaction must roll back.
     */
    public boolean acknowledgeAndCommit(Session session, Settlement ack) {
        return leasing.ackAndCommit(session, ack.message());
    }

    private void keep(Session session, Settlement settlement, MessageRow row) {
        StoredMessage message = settlement.message();
        long now = session.now();
        long startedAt = settlement.startedAt() == 0 ? now : settlement.startedAt();
        if (settlement.outcome() instanceof DeliveryOutcome.Dead dead) {
            journal.addAttempt(
                    session, message.id(), startedAt, node, dead.failure().detail());
            deadLetters.bury(session, message, row, dead);
        } else if (settlement.outcome() instanceof DeliveryOutcome.Retry retry) {
            journal.addAttempt(
                    session, message.id(), startedAt, node, retry.failure().detail());
            requeue(session, settlement, row, now + retry.delay())
                    .with("attempts", message.attempts() + 1)
                    .with("failingSince", message.failingSince() == 0 ? now : message.failingSince())
                    .later();
        } else if (settlement.outcome() instanceof DeliveryOutcome.Defer defer) {
            long unknownSince = message.unknownSince() == 0 ? now : message.unknownSince();
            requeue(session, settlement, row, now + defer.delay())
                    .with("unknownSince", defer.unknown() ? unknownSince : null)
                    .later();
        } else {
            requeue(session, settlement, row, message.dueAt())
                    .with("unknownSince", orNull(message.unknownSince()))
                    .later();
        }
    }

    /** A message stays the head of its ordering key while it waits, but gives up its place in a group. */
    private Sql requeue(Session session, Settlement settlement, MessageRow row, long dueAt) {
        StoredMessage message = settlement.message();
        boolean leavesGroup = row.group() != null && dueAt > session.now();
        if (leavesGroup) {
            Endings.nudge(session, row, session.now());
            Endings.nudge(session, row, dueAt);
        }
        session.wake(message.queue(), dueAt);
        return session.sql("requeue")
                .with("id", message.id())
                .with("state", leavesGroup ? State.BLOCKED : State.WAITING)
                .with("due", dueAt)
                .with("started", message.started() || settlement.startedAt() != 0)
                .with("attempts", message.attempts())
                .with("failingSince", orNull(message.failingSince()))
                .with("unknownSince", null);
    }

    private static @Nullable Long orNull(long time) {
        return time == 0 ? null : time;
    }
}
