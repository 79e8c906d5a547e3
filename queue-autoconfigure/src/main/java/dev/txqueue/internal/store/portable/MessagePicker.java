package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.ArrayList;
import java.util.List;

/**
 * Locks and reads the messages for one lease, most urgent tier first. It lists candidates without locks and then locks
 * them by id, because a locking scan would lock more than it returns on H2, and read payloads past the limit in bytes.
 */
final class MessagePicker {

    private record Candidate(Position position, long size) {}

    private final Session session;
    private final Leasing.Request request;
    private final List<StoredMessage> picked = new ArrayList<>();
    private long bytes;

    private MessagePicker(Session session, Leasing.Request request) {
        this.session = session;
        this.request = request;
    }

    static List<StoredMessage> run(Session session, Leasing.Request request) {
        MessagePicker picking = new MessagePicker(session, request);
        if (request.max() > 0 && !picking.isPaused()) {
            if (request.withSuspect()) {
                picking.fill(Position.SUSPECTS, 1);
            }
            for (int tier = 0; tier < Position.SUSPECTS; tier++) {
                picking.fill(tier, request.max());
            }
        }
        return picking.picked;
    }

    private boolean isPaused() {
        return !sql("is-paused").longs().isEmpty();
    }

    /** Goes on past what others have locked, until the lease has this many messages or the tier has no more. */
    private void fill(int tier, int upTo) {
        Position after = request.after().get(tier);
        while (picked.size() < upTo && bytes < request.maxBytes() && after.dueAt() <= session.now()) {
            int wanted = Math.min(upTo - picked.size(), Sql.MAX_LIST);
            List<Candidate> candidates = candidates(tier, after, wanted);
            List<Long> ids = new ArrayList<>();
            for (long expected = bytes; ids.size() < candidates.size() && expected < request.maxBytes(); ) {
                Candidate candidate = candidates.get(ids.size());
                after = candidate.position();
                expected += candidate.size();
                ids.add(after.id());
            }
            if (!ids.isEmpty()) {
                lock(tier, ids);
            }
            if (candidates.size() < wanted && ids.size() == candidates.size()) {
                return;
            }
        }
    }

    private List<Candidate> candidates(int tier, Position after, int limit) {
        return sql("due-messages")
                .with("tier", tier)
                .with("afterDue", after.dueAt())
                .with("afterId", after.id())
                .with("limit", limit)
                .list(row -> new Candidate(new Position(row.getLong(1), row.getLong(2)), row.getLong(3)));
    }

    private void lock(int tier, List<Long> ids) {
        List<StoredMessage> locked = sql("lock-due-messages")
                .with("token", request.token())
                .with("ids", ids)
                .with("tier", tier)
                .list(row -> StoredMessage.read(request.queue(), row));
        picked.addAll(locked);
        bytes += locked.stream().mapToLong(StoredMessage::size).sum();
    }

    private Sql sql(String statement) {
        return session.sql(statement).with("queue", request.queue()).with("now", session.now());
    }
}
