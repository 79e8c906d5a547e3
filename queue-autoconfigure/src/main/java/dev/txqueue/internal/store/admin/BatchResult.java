package dev.txqueue.internal.store.admin;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.MessageRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How many messages a bulk action changed, and the ids that are left from the first that someone else has locked. */
public record BatchResult(int changed, List<Long> left) {

    /** A change to locked messages, which returns how many it applied to. */
    @FunctionalInterface
    public interface Action {
        int apply(Session session, List<MessageRow> locked);
    }

    /**
     * Waits for no lock, since a worker that acks several of these could be waiting for one of ours. It stops at the
     * first that is locked, and leaves the rest to the caller, so that a key's messages are acted on in order.
     *
     * @param withKeys whether the action frees dedup keys, which are then locked too
     */
    public static BatchResult upToFirstLocked(Session session, List<Long> ids, boolean withKeys, Action action) {
        Map<Long, MessageRow> locked = MessageRows.tryLock(session, ids);
        Set<Long> busy = new HashSet<>(MessageRows.busy(session, ids, locked).keySet());
        if (withKeys) {
            busy.addAll(DedupKeys.tryLockAll(session, locked.values()));
        }
        List<MessageRow> rows = new ArrayList<>();
        int reached = 0;
        for (; reached < ids.size() && !busy.contains(ids.get(reached)); reached++) {
            MessageRow row = locked.get(ids.get(reached));
            if (row != null) {
                rows.add(row);
            }
        }
        return new BatchResult(action.apply(session, rows), ids.subList(reached, ids.size()));
    }

    /** Acts on one message, and waits for its locks. */
    public static int waitingFor(Session session, long id, boolean withKey, Action action) {
        if (withKey) {
            DedupKeys.lockKeyOf(session, id);
        }
        return action.apply(session, MessageRows.lock(session, id).stream().toList());
    }
}
