package dev.txqueue.benchmarks.database;

import dev.txqueue.benchmarks.contender.Tally;
import dev.txqueue.databases.TestDatabase;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One library's database. The harness's own statements on it are not counted. */
public interface Database {

    TestDatabase address();

    JdbcClient jdbc();

    /** The table, and any condition, that gives the messages with no ack. */
    String unfinished();

    /** Brings statistics up to date and does the upkeep that a load leaves, so that none falls into a round. */
    void settle();

    void checkpoint();

    /** Holds a snapshot open until the database is dropped, as a long report or a backup does. */
    void holdSnapshot();

    Cost cost();

    Contents contents();

    void drop();

    /** Running totals. Only PostgreSQL gives the time spent in statements. */
    record Cost(long logBytes, long statements, double millis) {}

    /**
     * What one snapshot shows.
     *
     * @param time when it was taken, by {@link Tally#now()}
     * @param unfinished messages with no ack in the database
     * @param orders rows in the shop's table
     */
    record Contents(long time, long unfinished, long orders) {}
}
