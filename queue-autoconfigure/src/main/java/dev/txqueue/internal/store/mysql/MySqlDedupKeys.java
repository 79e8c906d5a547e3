package dev.txqueue.internal.store.mysql;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.KeyBusyException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.dao.DataAccessException;

/**
 * When an insert that others wait for rolls back, InnoDB turns their waits into gap locks, and they deadlock. So a key's
 * row is first committed as free, on another connection, and the application's transaction only ever locks that row.
 */
final class MySqlDedupKeys implements DedupKeys {

    /** How long upkeep leaves a free row alone. */
    private static final long RESERVED_FOR = Micros.of(Duration.ofMinutes(10));

    private static final Set<Integer> LOCK_TIMEOUT_AND_DEADLOCK = Set.of(1205, 1213);

    private final Sessions side;

    MySqlDedupKeys(Sessions side) {
        this.side = side;
    }

    @Override
    public OptionalLong claim(Session session, String queue, String key) {
        lock(session, queue, key);
        Holder holder = DedupKeys.sql(session, "lock-dedup-key", queue, key).single(Holder::read);
        return holder.holdsAt(session.now()) ? OptionalLong.of(holder.messageId()) : OptionalLong.empty();
    }

    /**
     * The application's snapshot shows its own sends, and another connection shows what has committed since. The newer
     * state counts: to lock a message that has since started would hold up its ack until the application commits.
     */
    @Override
    public List<Sighting> messages(Session session, String queue, String key) {
        List<Sighting> own = Sighting.all(session, queue, key);
        if (!session.isCallers()) {
            return own;
        }
        List<Sighting> sightings = side.call(fresh -> Sighting.all(fresh, queue, key));
        Set<Long> committed = sightings.stream().map(Sighting::id).collect(Collectors.toSet());
        own.stream()
                .filter(message -> !committed.contains(message.id()) && message.state() != State.RUNNING)
                .forEach(sightings::add);
        return sightings;
    }

    /** Deleting a row that is not there would lock its gap. */
    @Override
    public void prepareToFree(Session session, String queue, String key) {
        lock(session, queue, key);
    }

    private void lock(Session session, String queue, String key) {
        if (session.isCallers()) {
            reserve(queue, key);
        }
        ensure(session, queue, key);
    }

    private void reserve(String queue, String key) {
        boolean exists = side.call(fresh -> DedupKeys.sql(fresh, "read-dedup-key", queue, key)
                .first(Holder::read)
                .isPresent());
        if (!exists) {
            side.change(own -> {
                try {
                    ensure(own, queue, key);
                } catch (KeyBusyException justMadeByAnother) {
                    // The row is there, which is all that is needed.
                }
            });
        }
    }

    private static void ensure(Session session, String queue, String key) {
        try {
            DedupKeys.sql(session, "ensure-dedup-key", queue, key)
                    .with("expires", session.now() + RESERVED_FOR)
                    .update();
        } catch (DataAccessException e) {
            if (e.getCause() instanceof SQLException cause
                    && LOCK_TIMEOUT_AND_DEADLOCK.contains(cause.getErrorCode())) {
                throw new KeyBusyException(queue, cause);
            }
            throw e;
        }
    }
}
