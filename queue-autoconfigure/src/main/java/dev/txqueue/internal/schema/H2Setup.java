package dev.txqueue.internal.schema;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.h2.H2Dialect;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** H2, whose Flyway support is part of flyway-core. */
final class H2Setup implements DatabaseSetup {

    /** H2 has no lock that outlasts DDL, and the applications that share a database mostly share a JVM. */
    private static final Object MIGRATING = new Object();

    private final H2Dialect dialect;
    private final String schema;

    H2Setup(DatabaseMetaData database, String schema) throws SQLException {
        if (database.getURL().equals("jdbc:h2:mem:")) {
            throw new TxQueueSetupException(
                    "An in-memory H2 database without a name is private to each connection.",
                    "Give it a name, as in jdbc:h2:mem:shop.");
        }
        this.dialect = new H2Dialect(database.storesUpperCaseIdentifiers());
        this.schema = dialect.stored(schema);
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public Table versionTable() {
        return new Table(schema, dialect.stored("schema_version"));
    }

    @Override
    public void migrate(FluentConfiguration flyway, Runnable migration) {
        flyway.schemas(schema);
        synchronized (MIGRATING) {
            migration.run();
        }
    }
}
