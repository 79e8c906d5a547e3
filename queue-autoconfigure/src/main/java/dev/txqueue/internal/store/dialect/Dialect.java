package dev.txqueue.internal.store.dialect;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.SqlDialect;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.journal.JournalWriting;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import dev.txqueue.internal.store.lease.Unblocking;
import dev.txqueue.internal.store.workflow.Appending;
import java.util.Optional;

/** One database's part of the store. */
public interface Dialect extends SqlDialect {

    /**
     * How this database stores and cancels messages.
     *
     * @param side for what a send must read or commit outside the sender's transaction
     */
    Sending sending(Sessions side);

    Unblocking unblocking();

    Appending appending();

    JournalWriting journalWriting();

    Leasing leasing(String node, Unblocker unblocker);

    /** Whether one statement can count, or list the held keys of, many queues. */
    default boolean inspectsManyQueues() {
        return false;
    }

    /** How commits on this node reach the others, where the database can tell them. */
    Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node);
}
