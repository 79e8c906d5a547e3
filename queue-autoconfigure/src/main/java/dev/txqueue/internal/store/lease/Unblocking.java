package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Session;
import java.util.List;
import java.util.Map;

/** A database's part in letting the messages of keys and groups take their turns. */
public interface Unblocking {

    /** Takes the lock under which a queue's nudges are read, until the commit. */
    void lock(Session session, String queue);

    /**
     * The blocked messages that these groups have room for, most urgent first within each.
     *
     * @param permits for each group, how many of its messages may be ready at once
     */
    List<Long> nextInGroups(Session session, String queue, Map<String, Integer> permits, int concurrency);
}
