package dev.txqueue.internal.schema;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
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
        try {
            DatabaseMetaData database = connection.getMetaData();
            String underscore = database.getSearchStringEscape() + "_";
            String schema = stored.schema() == null
                    ? connection.getSchema()
                    : stored.schema().replace("_", underscore);
            try (ResultSet tables = database.getTables(
                    connection.getCatalog(), schema, stored.name().replace("_", underscore), null)) {
                return tables.next()
                        ? jdbc.sql("SELECT max(version) FROM " + name)
                                .query(Integer.class)
                                .optional()
                                .orElse(0)
                        : 0;
            }
        } catch (SQLException e) {
            throw new UncategorizedSQLException("Reading the schema's version", null, e);
        }
    }
}
