package dev.txqueue.internal.store.h2;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.portable.PortableSending;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;

/** On H2 a failed insert leaves the transaction usable, while locking a row newer than the snapshot ends it. */
final class H2Sending extends PortableSending {

    /** H2 gives up on a lock after two seconds, which an open transaction with the same key can easily outlast. */
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);

    private static final Set<Integer> LOCK_TIMEOUT_AND_CONCURRENT_UPDATE = Set.of(50200, 90131);

    @Override
    protected Map<String, Long> claim(Session session, String queue, SortedSet<String> keys) {
        Map<String, Long> holders = new HashMap<>();
        keys.forEach(key -> claim(session, queue, key).ifPresent(id -> holders.put(key, id)));
        return holders;
    }

    private static OptionalLong claim(Session session, String queue, String key) {
        while (!insert(session, queue, key)) {
            DedupKeys.Holder holder = DedupKeys.read(session, queue, List.of(key)).stream()
                    .findFirst()
                    .orElse(null);
            if (holder == null) {
                if (session.onConnection("send", Connection::getTransactionIsolation)
                        > Connection.TRANSACTION_READ_COMMITTED) {
                    return OptionalLong.of(0);
                }
            } else if (holder.holdsAt(session.now())) {
                return OptionalLong.of(holder.messageId());
            } else {
                DedupKeys.free(session, queue, key, holder.messageId());
                session.flush();
            }
        }
        return OptionalLong.empty();
    }

    private static boolean insert(Session session, String queue, String key) {
        long start = System.nanoTime();
        while (true) {
            try {
                DedupKeys.sql(session, "insert-dedup-key", queue, key).update();
                return true;
            } catch (DuplicateKeyException taken) {
                return false;
            } catch (DataAccessException e) {
                boolean waited = e.getCause() instanceof SQLException cause
                        && LOCK_TIMEOUT_AND_CONCURRENT_UPDATE.contains(cause.getErrorCode());
                if (!waited || System.nanoTime() - start > MAX_WAIT.toNanos()) {
                    throw e;
                }
            }
        }
    }
}
