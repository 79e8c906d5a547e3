package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.pool.PrivatePools;
import dev.txqueue.internal.store.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.util.unit.DataSize;

/** Brings TxQueue's tables up to date with a private Flyway. Where they are current, it only reads their version. */
public final class SchemaSetup {

    /**
     * The last value that the migrations put in {@code schema_version}. A later one is a newer node's, and is fine.
     * Flyway runs only below it, so a change to a repeatable script needs a new version too.
     */
    private static final int VERSION = 2;

    private static final Logger log = LoggerFactory.getLogger(SchemaSetup.class);
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(2);
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(2);
    /** PostgreSQL's timeout and deadlock, the others' deadlock, and H2's timeout. */
    private static final Set<String> LOCK_STATES = Set.of("55P03", "40P01", "40001", "HYT00");

    private static final int MYSQL_LOCK_TIMEOUT = 1205;

    private final PrivatePools pools;
    private final String schema;
    private final boolean mayMigrate;
    private final DataSize maxPayloadSize;

    public SchemaSetup(PrivatePools pools, String schema, boolean mayMigrate, DataSize maxPayloadSize) {
        this.pools = pools;
        this.schema = schema;
        this.mayMigrate = mayMigrate;
        this.maxPayloadSize = maxPayloadSize;
    }

    public Dialect run() {
        try (Connection connection = pools.side().getConnection()) {
            DatabaseSetup setup = DatabaseSetup.of(connection, schema, maxPayloadSize);
            if (setup instanceof H2Setup && connection.getMetaData().getURL().contains("mem:")) {
                pools.keepDatabaseOpen();
            }
            VersionTable versions = new VersionTable(connection, setup, schema);
            if (versions.version() < VERSION) {
                migrate(setup, versions);
            }
            versions.restoreOrigin();
            return setup.dialect();
        } catch (SQLException | FlywayException | DataAccessException e) {
            throw new TxQueueSetupException(
                    "TxQueue could not prepare its schema '%s': %s".formatted(schema, e.getMessage()),
                    "Check that the database is up, and that its user may create that schema or owns it."
                            + " Or have the scripts applied by hand, and set txqueue.schema.mode=validate.",
                    e);
        }
    }

    private void migrate(DatabaseSetup setup, VersionTable versions) throws SQLException {
        String location = "dev/txqueue/schema/" + setup.dialect().name();
        if (!mayMigrate) {
            throw new TxQueueSetupException(
                    "TxQueue's schema '%s' is missing or out of date, and txqueue.schema.mode is validate."
                            .formatted(schema),
                    "Apply the scripts under %s in the queue-autoconfigure jar, or set the mode to migrate."
                            .formatted(location));
        }
        FluentConfiguration flyway = Flyway.configure(SchemaSetup.class.getClassLoader())
                .resourceProvider(new MigrationScripts(location))
                .javaMigrationClassProvider(List::of)
                .dataSource(pools.worker())
                .table("txqueue_schema_history")
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0")
                .ignoreMigrationPatterns("*:future", "*:missing");
        try {
            migrateWhenUnlocked(setup, flyway, versions);
        } finally {
            // Flyway changes the sessions that it uses.
            pools.evict();
        }
    }

    private void migrateWhenUnlocked(DatabaseSetup setup, FluentConfiguration flyway, VersionTable versions)
            throws SQLException {
        long end = System.nanoTime() + LOCK_PATIENCE.toNanos();
        while (true) {
            try {
                setup.migrate(flyway, () -> upgrade(flyway, versions.version()));
                return;
            } catch (FlywayException e) {
                if (!isLockTimeout(e)
                        || System.nanoTime() - end > 0
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                log.warn(
                        "Open transactions hold up the upgrade of TxQueue's schema '{}', which will be tried again",
                        schema);
                LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            }
        }
    }

    private static boolean isLockTimeout(FlywayException e) {
        return NestedExceptionUtils.getMostSpecificCause(e) instanceof SQLException cause
                && (LOCK_STATES.contains(String.valueOf(cause.getSQLState()))
                        || cause.getErrorCode() == MYSQL_LOCK_TIMEOUT);
    }

    /** @param from read under the lock: after a newer node, Flyway would put this node's older functions back */
    private static void upgrade(FluentConfiguration flyway, int from) {
        if (from >= VERSION) {
            return;
        }
        if (from > 0) {
            // The history lacks whatever was applied by hand.
            migrateOrResume(Flyway.configure(flyway.getClassLoader())
                    .configuration(flyway)
                    .target(from + ".999?")
                    .repeatableSqlMigrationPrefix("none")
                    .skipExecutingMigrations(true)
                    .load());
        }
        migrateOrResume(flyway.load());
    }

    /** Where DDL does not roll back, Flyway records a script that failed, and refuses to run it again unasked. */
    private static void migrateOrResume(Flyway flyway) {
        try {
            flyway.migrate();
        } catch (FlywayValidateException failedBefore) {
            flyway.repair();
            flyway.migrate();
        }
    }
}
