package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Position;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Answers the nudges for workflows that lie in a queue which nobody polls. A signal or a call's end names the queue that
 * its transaction saw, and may commit at any time after a move. A workflow that has gone may leave calls to cancel.
 */
public final class StrayNudges {

    private static final long OVERDUE = Micros.of(Duration.ofSeconds(5));
    private static final Nudge START = new Nudge("", new Position(0, 0), 0, 0);

    /** @param workflow zero if it is for a key or group */
    private record Nudge(String queue, Position position, long workflow, long readAt) {}

    private final Unblocker unblocker;
    private Nudge after = START;

    /** It stays the same for a whole pass, which a queue that keeps falling behind would otherwise never let end. */
    private long overdueBy;

    public StrayNudges(Unblocker unblocker) {
        this.unblocker = unblocker;
    }

    /** Looks at one page of all queues' nudges, and at the next when it is called again. */
    public void answerSome(Sessions sessions) {
        List<Nudge> page = sessions.call(session -> session.sql("nudges-after")
                .with("queue", after.queue())
                .with("due", after.position().dueAt())
                .with("id", after.position().id())
                .with("limit", Leasing.MAX_NUDGES)
                .list(row -> new Nudge(
                        row.getString(1),
                        new Position(row.getLong(2), row.getLong(3)),
                        row.getLong(4),
                        row.getLong(5))));
        if (after.equals(START) && !page.isEmpty()) {
            overdueBy = page.get(0).readAt() - OVERDUE;
        }
        after = page.size() < Leasing.MAX_NUDGES ? START : goOnFrom(page.get(page.size() - 1));
        page.stream()
                .filter(nudge -> nudge.workflow() != 0 && isOverdue(nudge))
                .collect(Collectors.groupingBy(Nudge::queue))
                .forEach((queue, nudges) -> sessions.change(session -> unblocker.resume(
                        session,
                        queue,
                        nudges.stream().map(Nudge::position).toList(),
                        nudges.stream().map(Nudge::workflow).distinct().toList())));
    }

    /** After one that is not overdue, the rest of its queue is not either. */
    private Nudge goOnFrom(Nudge last) {
        return isOverdue(last) ? last : new Nudge(last.queue(), new Position(Long.MAX_VALUE, 0), 0, 0);
    }

    private boolean isOverdue(Nudge nudge) {
        return nudge.position().dueAt() <= overdueBy;
    }
}
