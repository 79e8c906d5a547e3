package dev.txqueue.benchmarks.contender;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Notes when handlers start. */
public final class Tally {

    private final LongAdder count = new LongAdder();
    private final AtomicLong firstStart = new AtomicLong();
    private volatile AtomicLongArray starts = new AtomicLongArray(0);

    /** Microseconds on the wall clock, which all processes on the machine share. */
    public static long now() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    }

    public void started(Order order) {
        AtomicLongArray traced = starts;
        if (order.index() < traced.length()) {
            traced.compareAndSet(order.index(), 0, now());
        }
        if (firstStart.get() == 0) {
            firstStart.compareAndSet(0, now());
        }
        count.increment();
    }

    public long count() {
        return count.sum();
    }

    /** Zero until a handler has started. */
    public long firstStart() {
        return firstStart.get();
    }

    /** Keeps the start time of each of the first orders from now on. */
    public void trace(int orders) {
        starts = new AtomicLongArray(orders);
    }

    public long[] starts() {
        AtomicLongArray traced = starts;
        return IntStream.range(0, traced.length()).mapToLong(traced::get).toArray();
    }
}
