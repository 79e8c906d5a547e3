package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.journal.JournalWrite;
import dev.txqueue.internal.store.journal.JournalWriting;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Locks the messages, and writes for those that are held in a batch for each kind. */
public final class PortableJournalWriting implements JournalWriting {

    @Override
    public List<Boolean> write(Session session, List<JournalWrite> writes) {
        Map<Long, MessageRow> locked = MessageRows.tryLock(
                session, writes.stream().map(JournalWrite::id).distinct().toList());
        return writes.stream()
                .map(write -> write(session, write, locked.get(write.id())))
                .toList();
    }

    private static boolean write(Session session, JournalWrite write, @Nullable MessageRow row) {
        boolean held = row != null && row.isHeldBy(write.token());
        if (held) {
            write.bindTo(session.sql(statement(write)))
                    .with("now", session.now())
                    .later();
        }
        return held;
    }

    private static String statement(JournalWrite write) {
        if (write.line() != null) {
            return "insert-log-line";
        }
        return write.progress() != null ? "upsert-progress" : "upsert-checkpoint";
    }
}
