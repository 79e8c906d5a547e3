package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Counts what PostgreSQL reads from TxQueue's tables and indexes on behalf of one session. */
public record ReadMeter(Session session) {

    private static final String COUNTERS = """
            SELECT sum(pg_stat_get_xact_blocks_fetched(oid)), sum(pg_stat_get_xact_tuples_returned(oid))
            FROM pg_class WHERE relnamespace = 'txqueue'::regnamespace""";

    /** @param entries table rows and index entries that scans passed over */
    public record Reads(long buffers, long entries) {

        public Reads max(Reads other) {
            return new Reads(Math.max(buffers, other.buffers), Math.max(entries, other.entries));
        }
    }

    /** The work runs in a transaction, because the server may reset its counters between two. */
    public Reads of(Runnable work) {
        Connection connection = session.connection();
        try {
            connection.setAutoCommit(false);
            Reads before = counters(connection);
            work.run();
            Reads after = counters(connection);
            connection.setAutoCommit(true);
            return new Reads(after.buffers - before.buffers, after.entries - before.entries);
        } catch (SQLException e) {
            throw Session.translate("read meter", e);
        }
    }

    private static Reads counters(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(COUNTERS)) {
            row.next();
            return new Reads(row.getLong(1), row.getLong(2));
        }
    }
}
