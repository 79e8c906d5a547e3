package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.workflow.Appending;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Locks the workflows' messages, and writes the entries of those that are held in one batch. */
final class PortableAppending implements Appending {

    @Override
    public List<Appended> append(Session outer, List<Append> appends, boolean wait) {
        return outer.atomically(session -> {
            List<Long> ids = appends.stream().map(Append::workflow).distinct().toList();
            Map<Long, MessageRow> locked = wait
                    ? ids.stream()
                            .flatMap(id -> MessageRows.lock(session, id).stream())
                            .collect(Collectors.toMap(MessageRow::id, row -> row))
                    : MessageRows.tryLock(session, ids);
            return appends.stream()
                    .map(append -> write(session, append, locked.get(append.workflow())))
                    .toList();
        });
    }

    private static Appended write(Session session, Append append, @Nullable MessageRow row) {
        if (row == null || !row.isHeldBy(append.entry().token())) {
            return Appended.FENCED;
        }
        append.bindTo(session.sql("insert-record")).later();
        if (append.signal() != null) {
            append.bindTo(session.sql("delete-signal")).later();
        }
        if (append.endsFailures()) {
            append.bindTo(session.sql("end-failures")).later();
        }
        return row.cancelled() ? Appended.WRITTEN_BUT_CANCELLED : Appended.WRITTEN;
    }
}
