package dev.txqueue.internal.pool;

import dev.txqueue.Finding;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells of connections that the server refuses because it has too many, which a pool only retries in silence. */
final class ConnectionLimit {

    private static final Logger log = LoggerFactory.getLogger(ConnectionLimit.class);
    private static final long MEMORY = TimeUnit.MINUTES.toNanos(1);
    private static final String POSTGRES_STATE = "53300";
    /** The limits of the server, of every user and of one user. */
    private static final Set<Integer> MYSQL_CODES = Set.of(1040, 1203, 1226);

    private static final String TEXT = "The database refuses TxQueue more connections. Raise max_connections or the"
            + " user's limit, or make the pools smaller. Each node needs up to 10 beside the application's own";

    private record Refusal(String error, long at) {}

    private volatile @Nullable Refusal last;
    private long warnedAt = System.nanoTime() - MEMORY;

    void connected() {
        last = null;
    }

    synchronized void failed(SQLException e) {
        String error = String.valueOf(e.getMessage());
        // PgBouncer has no state of its own for it.
        if (POSTGRES_STATE.equals(e.getSQLState())
                || MYSQL_CODES.contains(e.getErrorCode())
                || error.contains("max_client_conn")) {
            long now = System.nanoTime();
            last = new Refusal(error, now);
            if (now - warnedAt >= MEMORY) {
                warnedAt = now;
                log.warn("{}: {}", TEXT, error);
            }
        }
    }

    Stream<Finding> findings() {
        return Stream.ofNullable(last)
                .filter(refusal -> System.nanoTime() - refusal.at() < MEMORY)
                .map(refusal -> new Finding(Finding.Kind.CONNECTION_LIMIT, null, TEXT + ".", refusal.error()));
    }
}
