package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Setup;
import java.time.Duration;

/** What the harness asks of a child JVM. Times are {@link Tally#now() microseconds on the wall clock}. */
public interface Node {

    /** Starts the application for a round, with its workers stopped. */
    void open(Setup setup);

    /** Sends a backlog, over this many ordering keys or, with 0, none. */
    void load(int messages, int orderingKeys);

    void awaitFullPool();

    void startWorkers();

    Handled handled();

    /** Runs business transactions flat out, each with a send or without. */
    Placed placeFor(Duration length, int threads, boolean send);

    /** Runs business transactions at random moments, and returns when each one's commit began. */
    long[] placePaced(int orders, int perSecond, int threads);

    void traceStarts(int orders);

    /** When the handler started on each traced order, or 0 where it has not. */
    long[] starts();

    /** Stops the application, which leaves the JVM idle and warm. */
    void close();

    record Handled(long count, long firstStart) {}

    record Placed(int count, double seconds) {}
}
