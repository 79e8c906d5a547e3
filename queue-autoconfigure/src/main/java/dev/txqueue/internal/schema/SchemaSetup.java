package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.pool.PrivatePools;
import dev.txqueue.internal.store.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.springframework.dao.DataAccessException;
import org.springframework.util.unit.DataSize;

/** Brings TxQueue's tables up to date with a private Flyway. Where they are current, it only reads their version. */
public final class SchemaSetup {

    /**
     * The last value that the migrations put in {@code schema_version}. A later one is a newer node's, and is fine.
     * Flyway runs only below it, so a change to a repeatable script needs a new version too.
     */
    private static final int VERSION = 2;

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
                .locations("classpath:" + location)
                .dataSource(pools.worker())
                .table("txqueue_schema_history")
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0")
                .ignoreMigrationPatterns("*:future", "*:missing");
        try {
            setup.migrate(flyway, () -> upgrade(flyway, versions.version()));
        } finally {
            // Flyway changes the sessions that it uses.
            pools.evict();
        }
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
