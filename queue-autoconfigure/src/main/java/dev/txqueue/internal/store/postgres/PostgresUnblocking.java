package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.store.lease.Unblocking;
import java.util.List;

final class PostgresUnblocking implements Unblocking {

    @Override
    public void lock(Session session, String queue) {
        session.sql("lock-nudges").with("queue", queue).update();
    }

    @Override
    public List<Long> nextInGroups(Session session, String queue, List<String> groups, int concurrency) {
        return session.sql("next-in-groups")
                .with("queue", queue)
                .with("groups", groups)
                .with("concurrency", concurrency)
                .with("now", session.now())
                .longs();
    }
}
