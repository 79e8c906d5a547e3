package dev.txqueue.internal.store.journal;

import dev.txqueue.internal.jdbc.GroupCommit;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.MessageRows;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Commits what handlers write, apart from any transaction of theirs. Writes that come together share a commit. */
public final class HandlerJournal {

    /** A write, and the time of the group that tried it. */
    private static final class Pending {
        final JournalWrite write;
        long triedAt;

        Pending(JournalWrite write) {
            this.write = write;
        }
    }

    private final Sessions sessions;
    private final JournalWriting writing;
    private final GroupCommit<Pending, Boolean> commits = new GroupCommit<>(this::writeTogether);

    public HandlerJournal(Sessions sessions, JournalWriting writing) {
        this.sessions = sessions;
        this.writing = writing;
    }

    /** Returns once the write is durable. Returns false, and changes nothing, if the lease is lost. */
    public boolean write(JournalWrite write) {
        Pending pending = new Pending(write);
        Encoded checkpoint = write.checkpoint();
        return commits.share(pending, checkpoint == null ? 0 : checkpoint.bytes().length)
                        .orElse(false)
                || sessions.transact(session -> writeAlone(session, pending));
    }

    public Optional<Encoded> lastCheckpoint(long id) {
        return sessions.transact(session -> session.sql("read-checkpoint")
                .with("id", id)
                .first(row -> new Encoded(row.getString(1), row.getBytes(2))));
    }

    /** A statement that committed by itself could arrive after its connection was given up, and replace a later checkpoint. */
    private List<Boolean> writeTogether(Supplier<List<Pending>> waiting) {
        return sessions.transact(session -> {
            List<Pending> group = waiting.get();
            group.forEach(pending -> pending.triedAt = session.now());
            return writing.write(
                    session, group.stream().map(pending -> pending.write).toList());
        });
    }

    /** The lock waits for a group whose commit is still under way. Only a line would show that it was written twice. */
    private boolean writeAlone(Session session, Pending pending) {
        JournalWrite write = pending.write;
        MessageRows.lock(session, write.id());
        boolean isLogged = write.line() != null
                && !write.bindTo(session.sql("find-log-line"))
                        .with("time", pending.triedAt)
                        .longs()
                        .isEmpty();
        return isLogged || writing.write(session, List.of(write)).get(0);
    }
}
