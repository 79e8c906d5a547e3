package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * No node can renew while the database is away, so a lease that ran out meanwhile says nothing about its holder. Once
 * the database takes writes again, the holders get a while to renew or hand back before a crash is counted.
 */
public final class OutageGrace {

    static final long LENGTH = Micros.of(Duration.ofSeconds(8));

    /** A pool waits for the database to return, so an outage may show only as a late answer. */
    private static final long LATE = Duration.ofSeconds(2).toNanos();

    private boolean away;
    private long backAt;
    private long givenAt;
    /** Leases that ran out by this time have had their grace, whatever has failed since. */
    private long servedUpTo;

    /** The same sessions, whose failures and late answers count as outages. */
    public Sessions watching(Sessions sessions) {
        return new Watched(sessions, this);
    }

    /** Whether there has been an outage since the last attempt to reclaim succeeded. */
    public synchronized boolean isAway() {
        return away;
    }

    synchronized void outage() {
        away = true;
    }

    /** Leases that ran out by the returned time may be reclaimed. A clock that is set back does not prolong a grace. */
    synchronized long cutoff(long now) {
        return away || Math.abs(now - backAt) < LENGTH ? Math.min(servedUpTo, now) : now;
    }

    /** Reads do not end an outage, since a read-only database answers them too. */
    synchronized void writable(long now) {
        if (away) {
            away = false;
            backAt = now;
        }
        if (now - givenAt >= LENGTH) {
            servedUpTo = givenAt;
            givenAt = backAt;
        }
    }

    private void answered(long askedAt) {
        if (System.nanoTime() - askedAt > LATE) {
            outage();
        }
    }

    private record Watched(Sessions sessions, OutageGrace grace) implements Sessions {

        @Override
        public <T extends @Nullable Object> T call(Function<Session, T> work) {
            return run(work, false);
        }

        @Override
        public <T extends @Nullable Object> T transact(Function<Session, T> work) {
            return run(work, true);
        }

        @Override
        public Sessions within(Duration deadline) {
            return new Watched(sessions.within(deadline), grace);
        }

        private <T extends @Nullable Object> T run(Function<Session, T> work, boolean inTransaction) {
            long askedAt = System.nanoTime();
            Function<Session, T> timed = session -> {
                grace.answered(askedAt);
                return work.apply(session);
            };
            try {
                T result = inTransaction ? sessions.transact(timed) : sessions.call(timed);
                grace.answered(askedAt);
                return result;
            } catch (RuntimeException e) {
                grace.outage();
                throw e;
            }
        }
    }
}
