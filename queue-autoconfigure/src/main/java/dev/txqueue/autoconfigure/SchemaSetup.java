package dev.txqueue.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import dev.txqueue.TxQueueSetupException;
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

/** Brings TxQueue's tables up to date with a private Flyway. Where they are current, it only reads their version. */
final class SchemaSetup {

    /** The last value that the migrations put in {@code schema_version}. A later one is a newer node's, and is fine. */
    private static final int VERSION = 1;

    private final PrivatePools pools;
    private final TxQueueProperties properties;
    private final TxQueueProperties.Schema schema;

    SchemaSetup(PrivatePools pools, TxQueueProperties properties) {
        this.pools = pools;
        this.properties = properties;
        this.schema = properties.schema();
    }

    Dialect run() {
        try (Connection connection = pools.side.getConnection()) {
            Product product = Product.of(connection, properties);
            if (product instanceof H2Product) {
                pools.keepDatabaseOpen();
            }
            if (version(connection, product) < VERSION) {
                migrate(product);
            }
            return product.dialect();
        } catch (SQLException | FlywayException | DataAccessException e) {
            throw new TxQueueSetupException(
                    "TxQueue could not prepare its schema '%s': %s".formatted(schema.name(), e.getMessage()),
                    "Check that the database is up, and that its user may create that schema or owns it."
                            + " Or have the scripts applied by hand, and set txqueue.schema.mode=validate.",
                    e);
        }
    }

    private int version(Connection connection, Product product) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        Product.Table table = product.versionTable();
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
                ResultSet row = statement.executeQuery("SELECT max(version) FROM "
                        + product.dialect().tablePrefix(schema.name()) + "schema_version")) {
            return row.next() ? row.getInt(1) : 0;
        }
    }

    private void migrate(Product product) throws SQLException {
        String location = "dev/txqueue/schema/" + product.dialect().name();
        if (schema.mode() == TxQueueProperties.Schema.Mode.VALIDATE) {
            throw new TxQueueSetupException(
                    "TxQueue's schema '%s' is missing or out of date, and txqueue.schema.mode is validate."
                            .formatted(schema.name()),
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
            product.migrate(flyway);
        } finally {
            // Flyway changes the sessions that it uses.
            Stream.of(pools.side, pools.worker)
                    .filter(HikariDataSource::isRunning)
                    .forEach(pool -> pool.getHikariPoolMXBean().softEvictConnections());
        }
    }
}
