package dev.txqueue.internal.store.mysql;

import dev.txqueue.internal.jdbc.Broadcast;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.dialect.Dialect;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import dev.txqueue.internal.store.lease.Unblocking;
import dev.txqueue.internal.store.portable.PortableAppending;
import dev.txqueue.internal.store.portable.PortableLeasing;
import dev.txqueue.internal.store.portable.PortableUnblocking;
import dev.txqueue.internal.store.workflow.Appending;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;

/**
 * MySQL 8 and MariaDB 10.6, and later.
 *
 * @param hasSnapshotIsolation whether the server knows MariaDB's {@code innodb_snapshot_isolation}
 */
public record MySqlDialect(boolean hasSnapshotIsolation) implements Dialect {

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public List<String> statementFolders() {
        return List.of("common", "portable", name());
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

    @Override
    public Appending appending() {
        return new PortableAppending();
    }

    @Override
    public Unblocking unblocking() {
        return new PortableUnblocking();
    }

    @Override
    public Leasing leasing(String node, Unblocker unblocker) {
        return new PortableLeasing(node, unblocker);
    }

    @Override
    public Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node) {
        return Optional.empty();
    }
}
