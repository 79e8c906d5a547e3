package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.workflow.Resumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a queue's nudges under its lock, and unblocks the next message of each key, the next few of each group, and
 * the latest of each debounce key. It also resumes the workflows whose waits are over. */
public final class Unblocker {

    static final long RETRY_LOCKED = Micros.of(Duration.ofMillis(100));

    /** @param blockedHead the first message of the nudge's ordering key if that is blocked, or zero */
    private record Nudge(
            long id,
            long dueAt,
            @Nullable String group,
            @Nullable String debounceKey,
            long workflow,
            long blockedHead) {}

    private final Unblocking database;
    private final Transitions transitions;
    private final GroupLimits groupLimits;
    private final Debouncer debouncer;
    private final Resumer resumer;

    public Unblocker(
            Unblocking database,
            Transitions transitions,
            GroupLimits groupLimits,
            Debouncer debouncer,
            Resumer resumer) {
        this.resumer = resumer;
        this.groupLimits = groupLimits;
        this.debouncer = debouncer;
        this.database = database;
        this.transitions = transitions;
    }

    /** Call it in a transaction. */
    public Leasing.Unblocked unblock(Session session, Leasing.Request request) {
        String queue = request.queue();
        if (dueNudges(session, "has-nudge", request).longs().isEmpty()) {
            return Leasing.Unblocked.NONE;
        }
        database.lock(session, queue);
        List<Nudge> nudges = dueNudges(session, "read-nudges", request)
                .with("limit", Leasing.MAX_NUDGES)
                .list(row -> new Nudge(
                        row.getLong(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getString(4),
                        row.getLong(5),
                        row.getLong(6)));
        if (nudges.isEmpty()) {
            return Leasing.Unblocked.NONE;
        }
        long reached = nudges.get(nudges.size() - 1).dueAt();
        dueNudges(session, "delete-nudges", request)
                .with("now", reached)
                .in("ids", nudges.stream().map(Nudge::id).toList())
                .update();

        int resumed = resumer.resume(session, queue, ids(nudges, Nudge::workflow));
        List<Long> heads = new ArrayList<>(ids(nudges, Nudge::blockedHead));
        List<String> groups = distinct(nudges, Nudge::group);
        List<String> debounceKeys = distinct(nudges, Nudge::debounceKey);
        if (!groups.isEmpty() || !debounceKeys.isEmpty()) {
            // The lock's last holder may have had a later clock, and used up a nudge for what has come due since.
            session.refreshNow();
        }
        heads.addAll(groupLimits.nextInGroups(session, request, groups));
        int unblocked = resumed + unblock(session, queue, heads) + debouncer.merge(session, queue, debounceKeys);
        session.flush();
        return new Leasing.Unblocked(nudges.size(), reached, unblocked);
    }

    /**
     * Unblocks the locked successors of messages that this transaction has acked. That takes no nudge and no lock of the
     * queue, since everyone else sees either the old holder of the key or the new one.
     */
    public void handOn(Session session, List<MessageRow> successors) {
        transitions.unblock(session, successors);
        successors.stream()
                .filter(row -> row.dueAt() > session.now())
                .forEach(row -> session.wake(row.queue(), row.dueAt()));
    }

    /** Keeps every node from unblocking the queue's messages until the commit, except by {@link #handOn}. */
    public void lock(Session session, String queue) {
        database.lock(session, queue);
    }

    /**
     * Deletes the nudges of keys and groups that have no message left, so that nothing names them any more. The long read
     * needs no lock, since whatever gives such a key a message brings a nudge of its own.
     */
    public void dropIdleNudges(Sessions sessions, String queue) {
        List<Position> idle = sessions.transact(session -> session.sql("idle-nudges")
                .with("queue", queue)
                .list(row -> new Position(row.getLong(2), row.getLong(1))));
        Collections.sort(idle);
        for (List<Position> some : Sql.chunks(idle)) {
            sessions.change(session -> lockAndDelete(session, queue, some));
        }
    }

    /** Answers these nudges, which are in order and name these workflows, in place of the queue's pollers. */
    void resume(Session session, String queue, List<Position> nudges, List<Long> workflows) {
        lockAndDelete(session, queue, nudges);
        resumer.resume(session, queue, workflows);
    }

    private void lockAndDelete(Session session, String queue, List<Position> nudges) {
        database.lock(session, queue);
        session.sql("delete-nudges")
                .with("queue", queue)
                .with("from", nudges.get(0).dueAt())
                .with("now", nudges.get(nudges.size() - 1).dueAt())
                .in("ids", nudges.stream().map(Position::id).toList())
                .update();
    }

    private static List<Long> ids(List<Nudge> nudges, Function<Nudge, Long> id) {
        return nudges.stream().map(id).filter(it -> it != 0).distinct().toList();
    }

    private static List<String> distinct(List<Nudge> nudges, Function<Nudge, @Nullable String> key) {
        return nudges.stream()
                .flatMap(nudge -> Stream.ofNullable(key.apply(nudge)))
                .distinct()
                .toList();
    }

    private static Sql dueNudges(Session session, String statement, Leasing.Request request) {
        return session.sql(statement)
                .with("queue", request.queue())
                .with("from", request.after().get(Position.NUDGES).dueAt())
                .with("now", session.now());
    }

    /** A head may have been moved since it was read. */
    private int unblock(Session session, String queue, List<Long> heads) {
        Map<Long, MessageRow> locked = MessageRows.tryLock(session, heads);
        List<MessageRow> blocked = locked.values().stream()
                .filter(row -> row.state() == State.BLOCKED && row.queue().equals(queue))
                .toList();
        transitions.unblock(session, blocked);
        // An open cancel has locked these, and may yet roll back.
        MessageRows.busy(session, heads, locked)
                .values()
                .forEach(row -> Nudges.add(session, row, session.now() + RETRY_LOCKED));
        return blocked.size();
    }
}
