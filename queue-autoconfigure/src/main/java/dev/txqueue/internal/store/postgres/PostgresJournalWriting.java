package dev.txqueue.internal.store.postgres;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.store.journal.JournalWrite;
import dev.txqueue.internal.store.journal.JournalWriting;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One round trip for any number of writes. */
final class PostgresJournalWriting implements JournalWriting {

    @Override
    public List<Boolean> write(Session session, List<JournalWrite> writes) {
        Set<Map.Entry<Long, Long>> holders = Set.copyOf(Sql.asSet(writes.stream()
                        .map(write -> write.bindTo(session.sql("write-journals")))
                        .toList())
                .with("now", session.now())
                .list(row -> Map.entry(row.getLong(1), row.getLong(2))));
        return writes.stream()
                .map(write -> holders.contains(Map.entry(write.id(), write.token())))
                .toList();
    }
}
