package dev.txqueue.internal.schema;

import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The table {@code schema_version}. It decides which scripts are due, since a schema applied by hand has no history. */
final class VersionTable {

    private final Connection connection;
    private final JdbcClient jdbc;
    private final DatabaseSetup.Table stored;
    private final String name;

    VersionTable(Connection connection, DatabaseSetup setup, String schema) {
        this.connection = connection;
        this.jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
        this.stored = setup.versionTable();
        this.name = setup.dialect().tablePrefix(schema) + "schema_version";
    }

    /** Zero if there is no schema. */
    int version() {
        int declared = declaredVersion();
        return declared == 0 ? 0 : Math.max(declared, number("SELECT coalesce(max(version), 0) FROM " + name));
    }

    /** A schema whose rows are gone starts its ids again, so it is another database and gets a new identity. */
    void restoreOrigin() {
        if (number("SELECT count(*) FROM " + name + " WHERE version = 1") == 0) {
            try {
                jdbc.sql("INSERT INTO " + name + " VALUES (1, ?)")
                        .param(new SecureRandom().nextLong(1, Long.MAX_VALUE))
                        .update();
            } catch (DuplicateKeyException e) {
                // Another node was first.
            }
        }
    }

    /** What the table's definition says, which outlasts its rows. From version 2 on, it is the first column's default. */
    private int declaredVersion() {
        try {
            DatabaseMetaData database = connection.getMetaData();
            String underscore = database.getSearchStringEscape() + "_";
            String schema = stored.schema() == null
                    ? connection.getSchema()
                    : stored.schema().replace("_", underscore);
            try (ResultSet columns = database.getColumns(
                    connection.getCatalog(), schema, stored.name().replace("_", underscore), "%")) {
                String declared = columns.next()
                        ? String.valueOf(columns.getString("COLUMN_DEF")).replaceAll("\\D", "")
                        : "";
                boolean hasOrigin = columns.next();
                return !hasOrigin ? 0 : declared.isEmpty() ? 1 : Integer.parseInt(declared);
            }
        } catch (SQLException e) {
            throw new UncategorizedSQLException("Reading the schema's version", null, e);
        }
    }

    private int number(String query) {
        return jdbc.sql(query).query(Integer.class).single();
    }
}
