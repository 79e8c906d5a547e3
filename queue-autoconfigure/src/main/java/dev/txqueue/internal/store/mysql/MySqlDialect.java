package dev.txqueue.internal.store.mysql;

import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.portable.PortableDialect;
import java.sql.Connection;

/**
 * MySQL 8 and MariaDB 10.6, and later.
 *
 * @param hasSnapshotIsolation whether the server knows MariaDB's {@code innodb_snapshot_isolation}
 */
public record MySqlDialect(boolean hasSnapshotIsolation) implements PortableDialect {

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public String complete(String statement) {
        return statement.replace(
                "${latest}", hasSnapshotIsolation ? "SET STATEMENT innodb_snapshot_isolation = OFF FOR " : "");
    }

    /** A schema is a whole database here, so the tables stand beside the application's. */
    @Override
    public String tablePrefix(String schema) {
        return schema + "_";
    }

    /** {@code unix_timestamp(now())} would be ambiguous for an hour a year in a session's time zone. */
    @Override
    public String now() {
        return "timestampdiff(MICROSECOND, '1970-01-01', utc_timestamp(6))";
    }

    @Override
    public boolean limitsWaitsBySession() {
        return true;
    }

    @Override
    public int defaultIsolation() {
        return Connection.TRANSACTION_REPEATABLE_READ;
    }

    @Override
    public Sending sending(Sessions side) {
        return new MySqlSending(side);
    }
}
