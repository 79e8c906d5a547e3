package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.store.workflow.Appending;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One round trip for any number of entries. */
final class PostgresAppending implements Appending {

    @Override
    public List<Appended> append(Session session, List<Append> appends, boolean wait) {
        record Holder(long workflow, long token) {}
        Map<Holder, Appended> written = new HashMap<>();
        Sql.asSet(appends.stream()
                        .map(append -> append.bindTo(session.sql("append-records")))
                        .toList())
                .with("wait", wait)
                .list(row -> Map.entry(
                        new Holder(row.getLong(1), row.getLong(2)),
                        row.getBoolean(3) ? Appended.WRITTEN_BUT_CANCELLED : Appended.WRITTEN))
                .forEach(locked -> written.put(locked.getKey(), locked.getValue()));
        return appends.stream()
                .map(it -> written.getOrDefault(
                        new Holder(it.workflow(), it.entry().token()), Appended.FENCED))
                .toList();
    }
}
