package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.store.dialect.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** What start-up does differently on each database product. */
interface DatabaseSetup {

    /** A table's name as the driver's metadata has it. */
    record Table(@Nullable String schema, String name) {}

    /** Recognizes the connection's database, and refuses one that TxQueue cannot work on. */
    static DatabaseSetup of(Connection connection, String schema, DataSize maxPayloadSize) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();

        return switch (DatabaseVersion.of(database).requireSupported()) {
            case POSTGRESQL -> new PostgresSetup(connection, schema);
            case MARIADB, MYSQL -> new MySqlSetup(connection, schema, maxPayloadSize);
            case H2 -> new H2Setup(database, schema);
        };
    }

    Dialect dialect();

    Table versionTable();

    /**
     * Fits Flyway's configuration to this database, and runs the migration while no other node runs one. A
     * change to a table gives up on its lock within a second, since every other use of that table waits behind it.
     */
    void migrate(FluentConfiguration flyway, Runnable migration) throws SQLException;

    static void requireFlywayModule(String product, String className, String artifact) {
        if (!ClassUtils.isPresent(className, null)) {
            throw new TxQueueSetupException(
                    "Flyway's module for " + product + " is missing.", "Add org.flywaydb:" + artifact + ".");
        }
    }
}
