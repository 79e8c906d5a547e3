package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.pool.JdbcProxy;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.postgres.PostgresDialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * PostgreSQL. Flyway runs inside one transaction on one connection. A node that dies halfway then leaves nothing behind, and
 * behind a transaction-mode pooler Flyway's changes to the session cannot reach another client.
 */
final class PostgresSetup implements DatabaseSetup {

    private static final Set<String> KEPT_FROM_FLYWAY = Set.of("commit", "setAutoCommit", "close");

    private final Connection connection;
    private final String schema;
    private final JdbcClient jdbc;

    PostgresSetup(Connection connection, String schema) {
        this.connection = connection;
        this.schema = schema;
        this.jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
        checkEncoding();
    }

    @Override
    public Dialect dialect() {
        return new PostgresDialect();
    }

    @Override
    public Table versionTable() {
        return new Table(schema, "schema_version");
    }

    @Override
    public void migrate(FluentConfiguration flyway, Runnable migration) throws SQLException {
        DatabaseSetup.requireFlywayModule(
                "PostgreSQL", "org.flywaydb.database.postgresql.PostgreSQLDatabaseType", "flyway-database-postgresql");
        connection.setAutoCommit(false);
        try {
            migrateInTransaction(flyway, migration);
            connection.commit();
        } catch (RuntimeException e) {
            connection.rollback();
            throw e;
        }
        connection.setAutoCommit(true);
    }

    private void migrateInTransaction(FluentConfiguration flyway, Runnable migration) {
        jdbc.sql("""
        SELECT set_config('idle_in_transaction_session_timeout', '2min', true),
               set_config('standard_conforming_strings', 'on', true), pg_advisory_xact_lock(hashtext(?), 0)
        """).param(schema).query().singleRow();
        // Shorter than the deadlock_timeout, so that it is the migration that gives way.
        text("SELECT set_config('lock_timeout', '500ms', true)");
        String searchPath = text("SHOW search_path");
        checkNotDefaultSchema(searchPath);

        setSearchPath('"' + schema + '"');
        flyway.schemas(schema).dataSource(new SingleConnectionDataSource(withoutCommit(), false));
        migration.run();
        setSearchPath(searchPath);
    }

    private void checkEncoding() {
        String encoding = text("SHOW server_encoding");
        if (!Set.of("UTF8", "SQL_ASCII").contains(encoding)) {
            throw new TxQueueSetupException(
                    "The database's encoding is " + encoding + ", which cannot hold every header, key and error.",
                    "Use a UTF8 database.");
        }
    }

    private void checkNotDefaultSchema(String searchPath) {
        if (searchPath.contains("$user")
                && text("SELECT current_user").equals(schema)
                && !schema.equals(text("SELECT coalesce(current_schema(), '')"))) {
            throw new TxQueueSetupException(
                    "The database user is named '" + schema
                            + "', like TxQueue's schema. Once created, that schema would"
                            + " come first in the search_path, and the application's own tables would go there.",
                    "Set txqueue.schema.name to another name.");
        }
    }

    private String text(String query) {
        return jdbc.sql(query).query(String.class).single();
    }

    private void setSearchPath(String path) {
        jdbc.sql("SELECT set_config('search_path', ?, false)")
                .param(path)
                .query()
                .singleRow();
    }

    private Connection withoutCommit() {
        return JdbcProxy.of(
                Connection.class, connection, call -> KEPT_FROM_FLYWAY.contains(call.name()) ? null : call.proceed());
    }
}
