package dev.txqueue.internal.store;

import dev.txqueue.DeadLetter;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.DeliveryOutcome.Defer.Cause;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.State;
import dev.txqueue.observation.Outcome;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The state diagram: a method for each arrow that leaves a stored message, but for the lease itself. The caller has
 * locked the rows. Each change joins a set, which is written when the session's work returns.
 */
public final class Transitions {

    /** Hears of messages' ends in the transaction that ends them. A plain ack reaches it only with a watcher. */
    @FunctionalInterface
    public interface EndListener {
        void ended(Session session, List<Ending> endings);
    }

    private final Journal journal;
    private final List<EndListener> listeners = new CopyOnWriteArrayList<>();

    public Transitions(Journal journal) {
        this.journal = journal;
    }

    public void addListener(EndListener listener) {
        listeners.add(listener);
    }

    /** Blocked to waiting. Each joins the back of the line, so that keys and groups take turns. */
    public void unblock(Session session, List<MessageRow> rows) {
        session.sql("unblock-messages")
                .with("now", session.now())
                .in("ids", MessageRows.ids(rows))
                .update();
    }

    /** Waiting to blocked, because its group has been paused or it must take a new turn. */
    public void block(Session session, MessageRow row) {
        change(session, row, State.BLOCKED).later();
    }

    /** Gives the latest message of a debounce key the times of those that it replaces, and lets it start or not. */
    public void debounce(Session session, MessageRow row, long dueAt, long debounceBy, boolean mayStart) {
        change(session, row, mayStart ? State.WAITING : State.BLOCKED)
                .with("due", dueAt)
                .with("debounceBy", debounceBy)
                .later();
    }

    /** Running to waiting, in its old place. */
    public void release(Session session, MessageRow row, boolean started) {
        requeue(session, row, oldPlace(row), started).later();
    }

    /** Running to waiting, with an attempt spent. */
    public void retry(Session session, MessageRow row, long delay, boolean started) {
        requeue(session, row, session.now() + delay, started)
                .with("attempts", row.attempts() + 1)
                .with("failingSince", since(session, row.failingSince()))
                .with("unknownSince", null)
                .later();
    }

    /** Running to waiting, for later. */
    public void defer(Session session, MessageRow row, DeliveryOutcome.Defer defer, boolean started) {
        long dueAt = session.now() + defer.delay();
        requeue(session, row, dueAt, started)
                // A longest wait that is over would cut the delay short.
                .with("debounceBy", row.isDebounced() ? Math.max(row.debounceBy(), dueAt) : null)
                .with(
                        "failingSince",
                        defer.cause() == Cause.LISTENER
                                ? since(session, row.failingSince())
                                : orNull(row.failingSince()))
                .with("unknownSince", defer.cause() == Cause.UNREADABLE ? since(session, row.unknownSince()) : null)
                .later();
    }

    /**
     * Running to waiting, for a workflow. Its ttl does not count the wait. It stays the head of an ordering or debounce key,
     * and in a group it needs another turn.
     */
    public void suspend(Session session, MessageRow row, DeliveryOutcome.Suspend wait) {
        long now = session.now();
        boolean inGroup = row.group() != null;
        change(session, row, inGroup ? State.BLOCKED : State.WAITING)
                .with("due", wait.dueAt())
                .with("expires", row.expiresAt() == 0 ? null : row.expiresAt() + Math.max(0, wait.dueAt() - now))
                .with("attempts", 0)
                .with("started", !row.atMostOnce())
                .with("failingSince", null)
                .with("unknownSince", null)
                .later();
        if (inGroup) {
            Nudges.add(session, row, now);
        }
        if (wait.dueAt() != DeliveryOutcome.Suspend.NEVER) {
            if (inGroup) {
                Nudges.add(session, row, wait.dueAt());
            }
            session.wake(row.queue(), wait.dueAt());
        }
        if (wait.mayEndSooner()) {
            // The nudge of a signal or call that came while the workflow ran has been used up.
            WorkflowJournal.nudge(session, row.queue(), row.id(), now);
        }
    }

    /** Makes a suspended workflow due now, with what was left of its ttl. */
    public void resume(Session session, MessageRow row) {
        makeDue(session, row, true);
    }

    /** Running to waiting, because its lease ran out. */
    public void reclaim(Session session, MessageRow row) {
        int crashes = row.crashes() + 1;
        requeue(session, row, oldPlace(row), row.started())
                .with("crashes", crashes)
                .with("tier", crashes >= MessageRow.CRASHES_OF_A_SUSPECT ? Position.SUSPECTS : row.tier())
                .later();
    }

    /** Makes a message that waits for a later time due now. Its ttl counts from when it is first due. */
    public void runNow(Session session, MessageRow row) {
        boolean hasRun = row.started() || row.attempts() > 0;
        makeDue(session, row, row.expiresAt() != 0 && (!hasRun || WorkflowJournal.isSuspended(session, row)));
    }

    private static void makeDue(Session session, MessageRow row, boolean movesExpiry) {
        long now = session.now();
        boolean keepsExpiry = row.expiresAt() == 0 || !movesExpiry;
        change(session, row, row.state())
                .with("due", now)
                .with("expires", orNull(keepsExpiry ? row.expiresAt() : row.expiresAt() - row.dueAt() + now))
                .later();
        Nudges.add(session, row, now);
        session.wake(row.queue(), now);
    }

    /** Running to dead. Returns the ending to {@link #announce}. */
    public Ending giveUp(Session session, MessageRow row, DeliveryOutcome.Dead dead) {
        boolean holdsKey = dead.holdsKey() && row.orderingKey() != null;
        change(session, row, holdsKey ? State.DEAD_HOLDING_KEY : State.DEAD)
                .with("attempts", row.attempts() + (dead.failedAttempt() ? 1 : 0))
                .with("started", true)
                .with("wantsReply", false)
                .with("died", session.now())
                .with("reason", dead.reason().name())
                .with("error", dead.failure().summary())
                .later();
        if (!holdsKey) {
            Nudges.add(session, row, session.now());
        }
        return new Ending(
                row,
                Outcome.DEAD,
                null,
                "it became a dead letter: " + dead.failure().summary());
    }

    /** Dead to waiting, or to blocked to rejoin its key or group. An operator wants it run, so it has no ttl any more. */
    public void redrive(Session session, List<MessageRow> rows) {
        // Even a letter that holds its key takes its turn: a move may have brought others of that key.
        rows.stream()
                .collect(Collectors.groupingBy(row -> row.takesTurns() ? State.BLOCKED : State.WAITING))
                .forEach((state, letters) -> session.sql("redrive-messages")
                        .with("state", state)
                        .with("now", session.now())
                        .in("ids", MessageRows.ids(letters))
                        .update());
        rows.stream()
                .filter(MessageRow::takesTurns)
                .map(MessageRow::lane)
                .distinct()
                .forEach(lane -> Nudges.add(session, lane, session.now()));
        rows.forEach(row -> session.wake(row.queue(), session.now()));
    }

    /** Waiting or dead to the same in another queue, where those that take turns wait for a new one. */
    public void move(Session session, List<MessageRow> rows, String queue) {
        session.sql("move-messages")
                .with("queue", queue)
                .in("ids", MessageRows.ids(rows))
                .update();
        Set<Map.Entry<Lane, Long>> nudges = new LinkedHashSet<>();
        for (MessageRow row : rows) {
            if (row.takesTurns() && row.state() != State.DEAD) {
                Lane lane = row.lane();
                nudges.add(Map.entry(lane, session.now()));
                boolean atDueTime = lane.group() != null && row.dueAt() != DeliveryOutcome.Suspend.NEVER;
                nudges.add(Map.entry(
                        new Lane(queue, lane.orderingKey(), lane.group(), lane.debounceKey()),
                        atDueTime ? Math.max(session.now(), row.dueAt()) : session.now()));
                if (row.state() == State.WAITING) {
                    block(session, row);
                }
            } else if (row.isWaiting()) {
                session.wake(queue, row.dueAt());
            } else if (DeadLetter.Reason.NO_SUBSCRIBER.name().equals(row.deadReason())) {
                // A redrive would otherwise take the queue's name for a topic's.
                session.sql("reject-letter")
                        .with("id", row.id())
                        .with("error", "No queue was subscribed to the topic " + row.queue())
                        .later();
            }
        }
        nudges.forEach(nudge -> Nudges.add(session, nudge.getKey(), nudge.getValue()));
        // The nudge of a signal or a call's end may still lie in the old queue, which nothing need serve any more.
        WorkflowJournal.lastEntries(session, rows)
                .keySet()
                .forEach(id -> WorkflowJournal.nudge(session, queue, id, session.now()));
    }

    /** Running to gone, in one statement however many leases hold them. */
    public void acknowledge(Session session, List<? extends MessageRow> rows) {
        session.sql("delete-messages").in("ids", MessageRows.ids(rows)).update();
        rows.forEach(row -> Nudges.add(session, row, session.now()));
    }

    /** Any state to gone, without an ack: cancelled, expired, replaced, or discarded if it is dead. */
    public void delete(Session session, Collection<MessageRow> rows, Outcome outcome) {
        // First, because erasing may wait for a call that is ending, and a workflow's end locks its other calls.
        journal.erase(
                session,
                MessageRows.ids(rows.stream()
                        .filter(row -> row.mayHaveJournal() || row.state() == State.RUNNING)
                        .toList()));
        deleteKeepingJournal(session, rows, outcome);
    }

    void deleteKeepingJournal(Session session, Collection<MessageRow> rows, Outcome outcome) {
        session.sql("delete-messages").in("ids", MessageRows.ids(rows)).update();
        // Such a letter holds nothing back, and if it is a topic's, no worker would ever read the nudge.
        rows.stream()
                .filter(row -> row.takesTurns() && row.state() != State.DEAD)
                .map(MessageRow::lane)
                .distinct()
                .forEach(lane -> Nudges.add(session, lane, session.now()));
        String error = outcome == Outcome.EXPIRED ? "its ttl passed" : "it was " + outcome.tag();
        announce(
                session,
                rows.stream().map(row -> new Ending(row, outcome, null, error)).toList());
    }

    /** Tells whoever waits for these messages. */
    public void announce(Session session, List<Ending> endings) {
        if (!endings.isEmpty()) {
            listeners.forEach(listener -> listener.ended(session, endings));
        }
    }

    /** Its turn has moved a message's due time up, which in its group would put it behind the whole backlog. */
    private static long oldPlace(MessageRow row) {
        return row.group() == null ? row.dueAt() : row.enqueuedAt();
    }

    /** A message stays the head of its ordering key while it waits. In a group, or debounced, it needs another turn. */
    private static Sql requeue(Session session, MessageRow row, long dueAt, boolean started) {
        boolean needsTurn = row.takesTurns() && row.orderingKey() == null;
        if (needsTurn) {
            Nudges.add(session, row, session.now());
            if (dueAt > session.now()) {
                Nudges.add(session, row, dueAt);
            }
        }
        session.wake(row.queue(), dueAt);
        return change(session, row, needsTurn ? State.BLOCKED : State.WAITING)
                .with("due", dueAt)
                .with("started", started);
    }

    /** The statement that ends any lease on the message and gives it this state. All else stays, unless the caller sets it. */
    private static Sql change(Session session, MessageRow row, int state) {
        return session.sql("change-message")
                .with("id", row.id())
                .with("state", state)
                .with("tier", row.tier())
                .with("due", row.dueAt())
                .with("expires", orNull(row.expiresAt()))
                .with("debounceBy", orNull(row.debounceBy()))
                .with("attempts", row.attempts())
                .with("crashes", row.crashes())
                .with("started", row.started())
                .with("wantsReply", row.wantsReply())
                .with("failingSince", orNull(row.failingSince()))
                .with("unknownSince", orNull(row.unknownSince()))
                .with("died", null)
                .with("reason", null)
                .with("error", null);
    }

    private static Long since(Session session, long time) {
        return time == 0 ? session.now() : time;
    }

    private static @Nullable Long orNull(long time) {
        return time == 0 ? null : time;
    }
}
