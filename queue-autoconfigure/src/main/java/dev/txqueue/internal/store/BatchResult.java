package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** How many messages a bulk action changed, and the ids that are left from the first that someone else has locked. */
public record BatchResult(int changed, List<Long> left) {

    /**
     * Waits for no lock, since a worker that acks several of these could be waiting for one of ours. It stops at the
     * first that is locked, and leaves the rest to the caller, so that a key's messages are acted on in order.
     */
    public static BatchResult upToFirstLocked(Session session, List<Long> ids, ToIntFunction<List<MessageRow>> action) {
        return upToFirstLocked(session, ids, row -> true, action);
    }

    /** @param tryLockMore takes what else the action needs for a message, or returns false if that is locked */
    public static BatchResult upToFirstLocked(
            Session session,
            List<Long> ids,
            Predicate<MessageRow> tryLockMore,
            ToIntFunction<List<MessageRow>> action) {
        Map<Long, MessageRow> locked = MessageRow.tryLock(session, ids);
        Map<Long, MessageRow> busy = MessageRow.peek(
                session, ids.stream().filter(id -> !locked.containsKey(id)).toList());
        List<MessageRow> rows = new ArrayList<>();
        int reached = 0;
        for (; reached < ids.size() && !busy.containsKey(ids.get(reached)); reached++) {
            MessageRow row = locked.get(ids.get(reached));
            if (row != null) {
                if (!tryLockMore.test(row)) {
                    break;
                }
                rows.add(row);
            }
        }
        return new BatchResult(action.applyAsInt(rows), ids.subList(reached, ids.size()));
    }
}
