package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.journal.JournalWriting;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import dev.txqueue.internal.store.lease.Unblocking;
import dev.txqueue.internal.store.workflow.Appending;
import java.util.List;
import java.util.Optional;

/** A database that has no functions of TxQueue's and no notifications. Only its statements and its dedup keys differ. */
public interface PortableDialect extends Dialect {

    @Override
    default List<String> statementFolders() {
        return List.of("common", "portable", name());
    }

    @Override
    default Appending appending() {
        return new PortableAppending();
    }

    @Override
    default JournalWriting journalWriting() {
        return new PortableJournalWriting();
    }

    @Override
    default Unblocking unblocking() {
        return new PortableUnblocking();
    }

    @Override
    default Leasing leasing(String node, Unblocker unblocker) {
        return new PortableLeasing(node, unblocker);
    }

    @Override
    default Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node) {
        return Optional.empty();
    }
}
