package dev.txqueue.internal.store.journal;

import dev.txqueue.internal.jdbc.Session;
import java.util.List;

/** How a database stores handlers' writes. A lock on each message keeps its lease from changing hands before the commit. */
public interface JournalWriting {

    /**
     * Returns whether each was written, in order. It passes over a message whose lease is lost or that someone else has
     * locked. Call it in a transaction, whose {@link Session#now} becomes the time of each line.
     */
    List<Boolean> write(Session session, List<JournalWrite> writes);
}
