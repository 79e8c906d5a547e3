package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.store.lease.Unblocking;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The lock is that of the queue's row, and each group costs a few statements. */
final class PortableUnblocking implements Unblocking {

    @Override
    public void lock(Session session, String queue) {
        Throttle.lock(session, queue);
    }

    @Override
    public List<Long> nextInGroups(Session session, String queue, Map<String, Integer> permits, int concurrency) {
        List<Long> next = new ArrayList<>();
        permits.forEach((group, permitted) -> {
            long free = session.sql("count-unblocked-in-group")
                    .with("queue", queue)
                    .with("group", group)
                    .single(row -> Math.min(concurrency - row.getLong(1), permitted - row.getLong(2)));
            for (int priority = 0; priority < Position.SUSPECTS && free > 0; priority++) {
                List<Long> ids = session.sql("next-in-group")
                        .with("queue", queue)
                        .with("group", group)
                        .with("priority", priority)
                        .with("now", session.now())
                        .with("limit", free)
                        .longs();
                next.addAll(ids);
                free -= ids.size();
            }
        });
        return next;
    }
}
