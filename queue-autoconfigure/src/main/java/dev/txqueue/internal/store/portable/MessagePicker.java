package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.ArrayList;
import java.util.List;

/**
 * Locks the messages for one request, most urgent tier first. It lists candidates without locks and then locks them by
 * id, because a locking scan would lock more than it returns on H2, and read payloads past the limit in bytes.
 */
final class MessagePicker {

    private record Candidate(Position position, long size) {}

    private final Session session;
    private final Leasing.Request request;
    private final List<Long> picked = new ArrayList<>();
    private long bytes;
    private long leftSize;

    MessagePicker(Session session, Leasing.Request request) {
        this.session = session;
        this.request = request;
    }

    /** Returns the ids of the messages that it has locked. */
    List<Long> pick() {
        if (request.max() > 0 && sql("is-paused").longs().isEmpty()) {
            if (request.withSuspect()) {
                fill(Position.SUSPECTS, 1);
            }
            for (int tier = 0; tier < Position.SUSPECTS; tier++) {
                fill(tier, request.max());
            }
        }
        return picked;
    }

    /** See {@link Leasing.Grant}. */
    long leftSize() {
        return leftSize;
    }

    /** Goes on past what others have locked, until the lease has this many messages or the tier has no more. */
    private void fill(int tier, int upTo) {
        Position after = request.after().get(tier);
        while (picked.size() < upTo && leftSize == 0 && after.dueAt() <= session.now()) {
            int wanted = Math.min(upTo - picked.size(), Sql.MAX_LIST);
            List<Candidate> candidates = sql("due-messages")
                    .with("tier", tier)
                    .with("afterDue", after.dueAt())
                    .with("afterId", after.id())
                    .with("limit", wanted)
                    .list(row -> new Candidate(new Position(row.getLong(1), row.getLong(2)), row.getLong(3)));
            List<Long> ids = new ArrayList<>();
            for (Candidate candidate : candidates) {
                if (bytes + candidate.size() > request.maxBytes()) {
                    leftSize = candidate.size();
                    break;
                }
                after = candidate.position();
                bytes += candidate.size();
                ids.add(after.id());
            }
            picked.addAll(
                    sql("lock-due-messages").with("tier", tier).in("ids", ids).longs());
            if (candidates.size() < wanted) {
                return;
            }
        }
    }

    private Sql sql(String statement) {
        return session.sql(statement).with("queue", request.queue()).with("now", session.now());
    }
}
