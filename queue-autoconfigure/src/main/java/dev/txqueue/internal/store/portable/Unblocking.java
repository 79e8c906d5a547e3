package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.Endings;
import dev.txqueue.internal.store.MessageRow;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Throttle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a queue's nudges under its lock, and unblocks the next message of each key and the next few of each group. */
final class Unblocking {

    private static final long RETRY_LOCKED = Micros.of(Duration.ofMillis(100));

    /** @param blockedHead the first message of the nudge's ordering key if that is blocked, or zero */
    private record Nudge(long id, long dueAt, @Nullable String group, long blockedHead) {}

    private final Session session;
    private final Leasing.Request request;

    private Unblocking(Session session, Leasing.Request request) {
        this.session = session;
        this.request = request;
    }

    static Leasing.Nudges run(Session session, Leasing.Request request) {
        Unblocking unblocking = new Unblocking(session, request);
        return unblocking.dueNudges("has-nudge").longs().isEmpty() ? Leasing.Nudges.NONE : unblocking.underLock();
    }

    private Leasing.Nudges underLock() {
        Throttle.lock(session, request.queue());
        List<Nudge> nudges = dueNudges("read-nudges")
                .with("limit", Leasing.MAX_NUDGES)
                .list(row -> new Nudge(row.getLong(1), row.getLong(2), row.getString(3), row.getLong(4)));
        if (nudges.isEmpty()) {
            return Leasing.Nudges.NONE;
        }
        Sql.chunks(nudges.stream().map(Nudge::id).toList())
                .forEach(ids -> session.sql("delete-nudges").with("ids", ids).update());

        List<Long> heads = new ArrayList<>(nudges.stream()
                .map(Nudge::blockedHead)
                .filter(id -> id != 0)
                .distinct()
                .toList());
        List<String> groups = nudges.stream()
                .flatMap(nudge -> Stream.ofNullable(nudge.group()))
                .distinct()
                .toList();
        if (!groups.isEmpty()) {
            // The lock's last holder may have had a later clock, and used up a nudge for what has come due since.
            long later = session.sql("now").single(row -> row.getLong(1));
            groups.forEach(group -> heads.addAll(nextIn(group, later)));
        }
        int unblocked = Sql.chunks(heads).stream().mapToInt(this::unblock).sum();
        return new Leasing.Nudges(nudges.size(), nudges.get(nudges.size() - 1).dueAt(), unblocked);
    }

    private Sql dueNudges(String statement) {
        return session.sql(statement)
                .with("queue", request.queue())
                .with("from", request.after().get(Position.NUDGES).dueAt())
                .with("now", session.now());
    }

    private List<Long> nextIn(String group, long dueBy) {
        long free = request.policy().groupConcurrency()
                - session.sql("count-unblocked-in-group")
                        .with("queue", request.queue())
                        .with("group", group)
                        .single(row -> row.getLong(1));
        List<Long> next = new ArrayList<>();
        for (int priority = 0; priority < Position.SUSPECTS && next.size() < free; priority++) {
            next.addAll(session.sql("next-in-group")
                    .with("queue", request.queue())
                    .with("group", group)
                    .with("priority", priority)
                    .with("now", dueBy)
                    .with("limit", free - next.size())
                    .longs());
        }
        return next;
    }

    private int unblock(List<Long> heads) {
        Map<Long, MessageRow> locked = MessageRow.tryLock(session, heads);
        List<Long> ids = locked.values().stream()
                .filter(row -> row.state() == State.BLOCKED)
                .map(MessageRow::id)
                .toList();
        if (!ids.isEmpty()) {
            session.sql("unblock-messages")
                    .with("now", session.now())
                    .with("ids", ids)
                    .update();
        }
        // An open cancel has locked these, and may yet roll back.
        List<Long> busy = heads.stream().filter(id -> !locked.containsKey(id)).toList();
        MessageRow.peek(session, busy)
                .values()
                .forEach(row -> Endings.nudge(session, row, session.now() + RETRY_LOCKED));
        return ids.size();
    }
}
