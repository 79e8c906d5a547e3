package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Tally;
import java.time.Duration;
import java.time.Instant;

/** What the harness asks of a child JVM. Times are {@link Tally#now() microseconds on the wall clock}. */
public interface Node {

    /** Starts the application for a round, with its workers stopped. */
    void open(Setup setup);

    /** Sends a backlog. */
    void load(int messages, Route route);

    /** Sends the order of this index, outside any transaction. */
    void send(int index, Route route);

    /** Makes a daily schedule. */
    void schedule(String queue, Instant first);

    long redrive();

    long purge();

    /** The bytes of heap in use after a full collection. */
    long heap();

    /** The most platform threads that the JVM has had since the node was opened. */
    int peakThreads();

    void awaitFullPool();

    void startWorkers();

    Handled handled();

    /** Runs business transactions flat out. */
    Placed placeFor(Duration length, int threads, Route route);

    /** Sends flat out, outside any transaction. */
    Placed sendFor(Duration length, int threads, Route route);

    /** Runs business transactions at random moments, and returns when each one's commit began. */
    long[] placePaced(int orders, int perSecond, int threads, Route route);

    /** Begins to send at a steady rate, outside any transaction. These orders are never traced. */
    void startTraffic(int perSecond, Route route);

    Placed stopTraffic();

    void traceStarts(int orders);

    /** When the handler started on each traced order, or 0 where it has not. */
    long[] starts();

    /** Stops the application, which leaves the JVM idle and warm. */
    void close();

    record Handled(long count, long firstStart) {}

    record Placed(int count, double seconds) {}
}
