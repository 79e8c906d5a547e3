package dev.txqueue.internal.store;

import dev.txqueue.CancelResult;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.Envelope;
import java.util.List;
import org.springframework.dao.CannotAcquireLockException;

/**
 * A sender's snapshot cannot see whether a newer dedup key has run out, nor delete it. So a duplicate whose original is
 * out of sight is checked on another connection.
 */
public record RecheckedSending(Sending sending, Sessions side) implements Sending {

    private static final SendResult OUT_OF_SIGHT = new SendResult(0, true);
    private static final int MAX_TRIES = 3;

    @Override
    public List<SendResult> insert(Session session, Envelope envelope, List<Content> contents) {
        String key = envelope.dedupKey();
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            List<SendResult> results = sending.insert(session, envelope, contents);
            if (key == null
                    || !results.contains(OUT_OF_SIGHT)
                    || side.transact(fresh -> keepIfLive(fresh, envelope.queue(), key))) {
                return results;
            }
        }
        // At SERIALIZABLE, PostgreSQL reports a taken key and a conflict that has nothing to do with it alike.
        throw new CannotAcquireLockException(
                "A free dedup key of the queue " + envelope.queue() + " could not be taken. Retry the transaction.");
    }

    @Override
    public CancelResult cancel(Session session, String queue, String dedupKey) {
        return sending.cancel(session, queue, dedupKey);
    }

    @Override
    public void shareLimits(Session session, List<Limit> limits) {
        sending.shareLimits(session, limits);
    }

    /** Returns whether the key is still taken. One that has run out is deleted, unless a sender is replacing it. */
    private static boolean keepIfLive(Session session, String queue, String key) {
        DedupKeys.Holder holder = DedupKeys.sql(session, "read-dedup-key", queue, key)
                .first(DedupKeys.Holder::read)
                .orElse(null);
        if (holder == null) {
            return false;
        }
        boolean live = holder.holdsAt(session.now());
        if (!live
                && !DedupKeys.sql(session, "try-lock-dedup-key", queue, key)
                        .longs()
                        .isEmpty()) {
            Endings.freeDedupKey(session, queue, key, holder.messageId());
        }
        return live;
    }
}
