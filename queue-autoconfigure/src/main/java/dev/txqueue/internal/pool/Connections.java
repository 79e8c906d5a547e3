package dev.txqueue.internal.pool;

import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The ways to the queue's database.
 *
 * @param application the application's own, used only inside its transactions
 * @param routedUrl where that is a routing data source, the URL that it must have chosen
 * @param worker one connection for each background thread that must never wait for one
 * @param side for everything else that commits on its own
 */
public record Connections(
        DataSource application, @Nullable String routedUrl, HikariDataSource worker, HikariDataSource side) {

    /** The poller, the sweeper, the lease keeper and the subscriber. */
    public static final int WORKER_THREADS = 4;
}
