package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.store.lease.Unblocking;
import java.util.List;
import java.util.Map;

final class PostgresUnblocking implements Unblocking {

    @Override
    public void lock(Session session, String queue) {
        session.sql("lock-nudges").with("queue", queue).update();
    }

    @Override
    public List<Long> nextInGroups(Session session, String queue, Map<String, Integer> permits, int concurrency) {
        return session.sql("next-in-groups")
                .with("queue", queue)
                .with("groups", permits.keySet())
                .with("permits", permits.values())
                .with("concurrency", concurrency)
                .with("now", session.now())
                .longs();
    }
}
