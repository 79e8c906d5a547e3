package dev.txqueue.faults.postgres;

import dev.txqueue.databases.TestDatabase;
import dev.txqueue.faults.cluster.Database;
import java.time.Duration;
import java.util.function.Supplier;

/** A database on a PostgreSQL server. */
public record Postgres(Supplier<TestDatabase> location) implements Database {

    /** A new database on the tests' shared server, which nothing breaks. */
    public static Postgres shared() {
        TestDatabase database = TestDatabase.create();
        return new Postgres(() -> database);
    }

    @Override
    public TestDatabase direct() {
        return location.get();
    }

    @Override
    public String timeoutParameters(Duration timeout) {
        return "?socketTimeout=" + timeout.toSeconds();
    }

    @Override
    public String commitText() {
        return "COMMIT\0";
    }

    @Override
    public String messageTable() {
        return "txqueue.message";
    }
}
