package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.mysql.MySqlDialect;
import java.sql.Connection;
import java.util.Map;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.unit.DataSize;

/** MySQL and MariaDB, where TxQueue's tables stand in the connection's database under a prefix. */
final class MySqlSetup implements DatabaseSetup {

    /** Room in a statement for the headers and keys, escaped. */
    private static final DataSize BESIDE_PAYLOAD = DataSize.ofMegabytes(1);

    /** Lock names are per server, and at most 64 characters long. */
    private static final String LOCK = "concat('txqueue.', crc32(concat(database(), '.', ?)))";

    private static final int LOCK_WAIT_SECONDS = 180;

    private final JdbcClient jdbc;
    private final String schema;
    private final Dialect dialect;

    MySqlSetup(Connection connection, String schema, DataSize maxPayloadSize) {
        this.jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
        this.schema = schema;
        this.dialect = new MySqlDialect(!jdbc.sql("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")
                .query()
                .listOfRows()
                .isEmpty());
        checkDatabase();
        checkCharacterSet();
        checkPacketSize(maxPayloadSize);
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public Table versionTable() {
        return new Table(null, schema + "_schema_version");
    }

    /** Flyway's own lock does not cover the creation of its history table. This one ends with the connection. */
    @Override
    public void migrate(FluentConfiguration flyway, Runnable migration) {
        DatabaseSetup.requireFlywayModule(
                "MySQL and MariaDB", "org.flywaydb.database.mysql.MySQLDatabaseType", "flyway-mysql");
        flyway.table(schema + "_schema_history").placeholderReplacement(true).placeholders(Map.of("name", schema));
        if (!text("SELECT get_lock(" + LOCK + ", ?)", schema, LOCK_WAIT_SECONDS).equals("1")) {
            throw new TxQueueSetupException(
                    "Another node has been migrating TxQueue's schema for " + LOCK_WAIT_SECONDS + " seconds.",
                    "Start this one again once that has finished or been stopped.");
        }
        try {
            migration.run();
        } finally {
            text("SELECT release_lock(" + LOCK + ")", schema);
        }
    }

    private void checkDatabase() {
        if (text("SELECT database()").isEmpty()) {
            throw new TxQueueSetupException(
                    "The connection has no current database to hold TxQueue's tables.", "Name one in the JDBC URL.");
        }
    }

    private void checkCharacterSet() {
        String characterSet = text("SELECT @@character_set_connection");
        if (!characterSet.equals("utf8mb4")) {
            throw new TxQueueSetupException(
                    "The connection's character set is " + characterSet + ", which cannot carry every header and key.",
                    "Connect with utf8mb4, which is the drivers' default. The database's own character set can stay.");
        }
    }

    /** The server drops a connection that sends too much, and the sender's transaction with it. */
    private void checkPacketSize(DataSize maxPayloadSize) {
        long allowed = Long.parseLong(text("SELECT @@max_allowed_packet"));
        long needed = maxPayloadSize.toBytes() * 4 / 3 + BESIDE_PAYLOAD.toBytes();
        if (allowed < needed) {
            throw new TxQueueSetupException(
                    "The server's max_allowed_packet is %s bytes, too few for a payload of txqueue.max-payload-size."
                            .formatted(allowed),
                    "Raise it to at least %s, or lower txqueue.max-payload-size.".formatted(needed));
        }
    }

    private String text(String query, Object... parameters) {
        return jdbc.sql(query).params(parameters).query(String.class).optional().orElse("");
    }
}
