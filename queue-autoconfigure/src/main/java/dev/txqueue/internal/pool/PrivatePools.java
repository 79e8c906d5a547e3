package dev.txqueue.internal.pool;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.Finding;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.loop.FindingSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * TxQueue's own connections, which keep leases alive when the application has drained its pool. They are opened as the
 * application's Hikari pool opens its own. Where that cannot be done, they are borrowed from the application and kept.
 */
public final class PrivatePools implements FindingSource, AutoCloseable {

    private static final int SIDE_CONNECTIONS = 6;
    private static final int MIN_SIDE_CONNECTIONS = 2;
    private static final int USUAL_POOL_SIZE = 10;
    /** The private pools at their smallest, a transactional listener, and one for the rest of the application. */
    private static final int MIN_LENDER = Connections.WORKER_THREADS + MIN_SIDE_CONNECTIONS + 2;

    private static final long CLOSING_POLL = TimeUnit.MILLISECONDS.toNanos(10);

    /** Half of the application's pool, or of what it has left after lending. */
    public final int transactionSlots;

    private final ConnectionLimit limit = new ConnectionLimit();
    private final PrivatePool worker;
    private final PrivatePool side;
    private @Nullable Connection anchor;

    /**
     * @param hikari the application's pool, if that is Hikari
     * @param poolSize that of the application's pool, unless it is unknown or unbounded
     */
    public PrivatePools(DataSource application, @Nullable HikariDataSource hikari, OptionalInt poolSize) {
        Optional<ConnectionSource> copy =
                Optional.ofNullable(hikari).flatMap(pool -> HikariConnections.copying(application, pool));
        boolean lent = copy.isEmpty();
        int left = poolSize.orElse(USUAL_POOL_SIZE);
        int sideConnections = SIDE_CONNECTIONS;
        if (lent && poolSize.isPresent()) {
            checkCanLend(left);
            int spare = left / 2 - Connections.WORKER_THREADS;
            sideConnections = Math.max(MIN_SIDE_CONNECTIONS, Math.min(spare, SIDE_CONNECTIONS));
            left -= Connections.WORKER_THREADS + sideConnections;
        }
        transactionSlots = Math.max(1, left / 2);

        // What is not borrowed now may not be there once the application has drained its pool.
        ConnectionSource source = copy.orElseGet(() -> new LentConnections(application::getConnection));
        worker = new PrivatePool(
                "txqueue-worker", Connections.WORKER_THREADS, lent ? Connections.WORKER_THREADS : 0, source, limit);
        side = new PrivatePool("txqueue-side", sideConnections, lent ? 1 : 0, source, limit);
        if (hikari != null) {
            worker.imitate(hikari);
            side.imitate(hikari);
        }
    }

    public HikariDataSource worker() {
        return worker;
    }

    public HikariDataSource side() {
        return side;
    }

    /** An in-memory database ends with its last connection. This takes the one that would listen for notifications. */
    public void keepDatabaseOpen() throws SQLException {
        anchor = worker.getConnection();
    }

    /** Closes the idle connections, and each of the others when it returns. */
    public void evict() {
        worker.evict();
        side.evict();
    }

    /** Returns once the connections are closed. Until {@link #resume}, each use opens one and closes it again. */
    void pause() {
        worker.setPaused(true);
        side.setPaused(true);
        long end = System.nanoTime() + Sessions.DEADLINE.toNanos();
        do {
            evict();
            LockSupport.parkNanos(CLOSING_POLL);
        } while (worker.openConnections() + side.openConnections() > (anchor == null ? 0 : 1)
                && System.nanoTime() - end < 0
                && !Thread.currentThread().isInterrupted());
    }

    void resume() {
        worker.setPaused(false);
        side.setPaused(false);
    }

    @Override
    public Stream<Finding> findings() {
        return limit.findings();
    }

    @Override
    public void close() {
        JdbcUtils.closeConnection(anchor);
        worker.close();
        side.close();
    }

    private static void checkCanLend(int poolSize) {
        if (poolSize < MIN_LENDER) {
            throw new TxQueueSetupException(
                    ("The connection pool holds only %d connections. TxQueue borrows its own from any pool but Hikari,"
                                    + " and from a Hikari pool whose subclass or wrapper changes its connections.")
                            .formatted(poolSize),
                    "Raise the pool's size to at least %d, or use Hikari as it is.".formatted(MIN_LENDER));
        }
    }
}
