package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.pool.JdbcProxy;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.mysql.MySqlDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;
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

    private final DataSource connection;
    private final JdbcClient jdbc;
    private final String schema;
    private final Dialect dialect;

    MySqlSetup(Connection connection, String schema, DataSize maxPayloadSize) {
        this.connection = new SingleConnectionDataSource(findingOnlyOwnTables(connection), true);
        this.jdbc = JdbcClient.create(this.connection);
        this.schema = schema;
        this.dialect = new MySqlDialect(!jdbc.sql("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")
                .query()
                .listOfRows()
                .isEmpty());
        checkDatabase();
        checkCharacterSet();
        checkSqlMode();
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
        flyway.dataSource(connection)
                .defaultSchema(text("SELECT database()"))
                .table(schema + "_schema_history")
                .placeholderReplacement(true)
                .placeholders(Map.of("name", schema));
        // A second at a time, since one long wait would outlast the application's socket timeout.
        if (IntStream.range(0, LOCK_WAIT_SECONDS)
                .noneMatch(second ->
                        text("SELECT get_lock(" + LOCK + ", 1)", schema).equals("1"))) {
            throw new TxQueueSetupException(
                    "Another node has been migrating TxQueue's schema for " + LOCK_WAIT_SECONDS + " seconds.",
                    "Start this one again once that has finished or been stopped.");
        }
        String lockWait = text("SELECT @@lock_wait_timeout");
        try {
            jdbc.sql("SET lock_wait_timeout = 1").update();
            migration.run();
        } finally {
            jdbc.sql("SET lock_wait_timeout = " + lockWait).update();
            text("SELECT release_lock(" + LOCK + ")", schema);
        }
    }

    /** Flyway names the database as a catalog. A driver that calls it a schema would find other databases' tables too. */
    private static Connection findingOnlyOwnTables(Connection connection) {
        return JdbcProxy.of(
                Connection.class,
                connection,
                call -> !call.name().equals("getMetaData")
                        ? call.proceed()
                        : JdbcProxy.of(DatabaseMetaData.class, connection.getMetaData(), question -> {
                            if (question.name().equals("getTables") && question.arguments()[1] == null) {
                                question.arguments()[1] = question.arguments()[0];
                            }
                            return question.proceed();
                        }));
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

    /** A send runs under the application's own mode. */
    private void checkSqlMode() {
        if (text("SELECT @@sql_mode").contains("EMPTY_STRING_IS_NULL")) {
            throw new TxQueueSetupException(
                    "The connection's sql_mode has EMPTY_STRING_IS_NULL, under which an empty text cannot be stored.",
                    "Take that flag out of sql_mode.");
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
