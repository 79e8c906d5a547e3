package dev.txqueue.conformance.property;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What really happened to one message. Times are {@link System#nanoTime()}. */
final class Life {

    /** One delivery, from entering the listener to leaving it. */
    record Run(long from, long to, Instant startedOn, int node) {}

    /** @param notBefore a time before which it cannot have ended this way */
    record Ending(Kind kind, long notBefore) {}

    enum Kind {
        ACKNOWLEDGED,
        CANCELLED,
        DISCARDED
    }

    /** Some databases read their clock in milliseconds. */
    static final Duration CLOCK_STEP = Duration.ofMillis(2);

    final Script script;
    final List<Run> runs = new CopyOnWriteArrayList<>();
    final List<Ending> endings = new CopyOnWriteArrayList<>();
    volatile long id;
    volatile Instant sentOn = Instant.MAX;
    volatile long sentAt;
    volatile int transaction;
    volatile boolean committed;
    volatile long commitAskedAt;
    volatile long committedAt;
    volatile boolean redriven;

    /** A cancel by id found it running. It ends cancelled, unless that delivery succeeds. */
    volatile boolean cancelledWhileRunning;

    Life(Script script) {
        this.script = script;
    }

    void aboutToBeSent() {
        sentOn = Instant.now();
        sentAt = System.nanoTime();
    }

    void ended(Kind kind, long notBefore) {
        endings.add(new Ending(kind, notBefore));
    }

    /** Whether expiry, which only the nodes' counters report, is the one ending left for it. */
    boolean mustHaveExpired() {
        return endedUnseen() && script.debounceKey() == null;
    }

    boolean mustHaveBeenReplaced() {
        return endedUnseen() && script.debounceKey() != null;
    }

    private boolean endedUnseen() {
        return committed && endings.isEmpty() && !cancelledWhileRunning;
    }

    /** Whether it is promised to come before the other, if they share a key. */
    boolean precedes(Life other) {
        return transaction == other.transaction ? script.number() < other.script.number() : committedAt < other.sentAt;
    }

    @Override
    public String toString() {
        return script + " with id " + id + ", runs " + runs + " and endings " + endings;
    }
}
