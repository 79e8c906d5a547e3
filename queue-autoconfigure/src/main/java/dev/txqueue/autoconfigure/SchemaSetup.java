package dev.txqueue.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.TxQueueSetupException;
import dev.txqueue.store.Dialect;
import dev.txqueue.store.PostgresDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.springframework.dao.DataAccessException;

/** Brings TxQueue's tables up to date with a private Flyway. Where they are current, it only reads their version. */
final class SchemaSetup {

    /** The last value that the migrations put in {@code schema_version}. A later one is a newer node's, and is fine. */
    private static final int VERSION = 1;

    private static final int OLDEST_POSTGRESQL = 14;

    private final HikariDataSource pool;
    private final TxQueueProperties.Schema schema;

    SchemaSetup(HikariDataSource pool, TxQueueProperties.Schema schema) {
        this.pool = pool;
        this.schema = schema;
    }

    Dialect run() {
        try (Connection connection = pool.getConnection()) {
            Dialect dialect = dialect(connection.getMetaData());
            if (version(connection, dialect) < VERSION) {
                migrate(connection, dialect);
            }
            return dialect;
        } catch (SQLException | FlywayException | DataAccessException e) {
            throw new TxQueueSetupException(
                    "TxQueue could not prepare its schema '%s': %s".formatted(schema.name(), e.getMessage()),
                    "Check that the database is up, and that its user may create that schema or owns it."
                            + " Or have the scripts applied by hand, and set txqueue.schema.mode=validate.",
                    e);
        }
    }

    private static Dialect dialect(DatabaseMetaData database) throws SQLException {
        if (database.getDatabaseProductName().equals("PostgreSQL")
                && database.getDatabaseMajorVersion() >= OLDEST_POSTGRESQL) {
            return new PostgresDialect();
        }
        throw new TxQueueSetupException(
                "TxQueue does not support %s %s."
                        .formatted(database.getDatabaseProductName(), database.getDatabaseProductVersion()),
                "Use PostgreSQL 14 or later.");
    }

    private int version(Connection connection, Dialect dialect) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        String pattern = schema.name().replace("_", database.getSearchStringEscape() + "_");
        try (ResultSet tables = database.getTables(null, pattern, "schema_version", null)) {
            if (!tables.next()) {
                return 0;
            }
        }
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT max(version) FROM " + dialect.tablePrefix(schema.name()) + "schema_version")) {
            return row.next() ? row.getInt(1) : 0;
        }
    }

    private void migrate(Connection connection, Dialect dialect) throws SQLException {
        String location = "dev/txqueue/schema/" + dialect.name();
        if (schema.mode() == TxQueueProperties.Schema.Mode.VALIDATE) {
            throw new TxQueueSetupException(
                    "TxQueue's schema '%s' is missing or out of date, and txqueue.schema.mode is validate."
                            .formatted(schema.name()),
                    "Apply the scripts under %s in the queue-autoconfigure jar, or set the mode to migrate."
                            .formatted(location));
        }
        FluentConfiguration flyway = Flyway.configure(SchemaSetup.class.getClassLoader())
                .locations("classpath:" + location)
                .schemas(schema.name())
                .table("txqueue_schema_history")
                .placeholderReplacement(false)
                .baselineOnMigrate(true)
                .baselineVersion("0");
        try {
            new PostgresMigration(connection, schema.name()).run(flyway);
        } finally {
            pool.getHikariPoolMXBean().softEvictConnections();
        }
    }
}
