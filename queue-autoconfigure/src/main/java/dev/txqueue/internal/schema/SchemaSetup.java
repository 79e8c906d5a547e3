package dev.txqueue.internal.schema;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.pool.PrivatePools;
import dev.txqueue.internal.store.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.springframework.dao.DataAccessException;
import org.springframework.util.unit.DataSize;

/** Brings TxQueue's tables up to date with a private Flyway. Where they are current, it only reads their version. */
public final class SchemaSetup {

    /** The last value that the migrations put in {@code schema_version}. A later one is a newer node's, and is fine. */
    private static final int VERSION = 1;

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
        try (Connection connection = pools.side.getConnection()) {
            DatabaseSetup setup = DatabaseSetup.of(connection, schema, maxPayloadSize);
            if (setup instanceof H2Setup) {
                pools.keepDatabaseOpen();
            }
            if (version(connection, setup) < VERSION) {
                migrate(setup);
            }
            return setup.dialect();
        } catch (SQLException | FlywayException | DataAccessException e) {
            throw new TxQueueSetupException(
                    "TxQueue could not prepare its schema '%s': %s".formatted(schema, e.getMessage()),
                    "Check that the database is up, and that its user may create that schema or owns it."
                            + " Or have the scripts applied by hand, and set txqueue.schema.mode=validate.",
                    e);
        }
    }

    private int version(Connection connection, DatabaseSetup setup) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        DatabaseSetup.Table table = setup.versionTable();
        String underscore = database.getSearchStringEscape() + "_";
        String inSchema =
                table.schema() == null ? connection.getSchema() : table.schema().replace("_", underscore);
        try (ResultSet tables = database.getTables(
                connection.getCatalog(), inSchema, table.name().replace("_", underscore), null)) {
            if (!tables.next()) {
                return 0;
            }
        }
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT max(version) FROM " + setup.dialect().tablePrefix(schema) + "schema_version")) {
            return row.next() ? row.getInt(1) : 0;
        }
    }

    private void migrate(DatabaseSetup setup) throws SQLException {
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
                .dataSource(pools.worker)
                .table("txqueue_schema_history")
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0");
        try {
            setup.migrate(flyway);
        } finally {
            // Flyway changes the sessions that it uses.
            Stream.of(pools.side, pools.worker)
                    .filter(HikariDataSource::isRunning)
                    .forEach(pool -> pool.getHikariPoolMXBean().softEvictConnections());
        }
    }
}
