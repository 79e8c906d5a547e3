package dev.txqueue.internal.store.lease;

import static dev.txqueue.internal.store.lease.OutageGrace.LENGTH;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OutageGraceTest {

    private static final long SECOND = 1_000_000;
    private static final long START = 1_800_000_000 * SECOND;

    private final OutageGrace grace = new OutageGrace();

    @Test
    void withoutAnOutageALeaseEndsOnTime() {
        assertThat(reclaimAt(START)).isEqualTo(START);
        assertThat(reclaimAt(START + SECOND)).isEqualTo(START + SECOND);
    }

    @Test
    void eachOutageIsFollowedByAGrace() {
        for (long back = START; back < START + 300 * SECOND; back += 100 * SECOND) {
            long ranOut = back - 40 * SECOND;
            grace.outage();

            assertThat(reclaimAt(back)).isLessThan(ranOut);
            assertThat(reclaimAt(back + LENGTH - 1)).isLessThan(ranOut);
            assertThat(reclaimAt(back + LENGTH)).isEqualTo(back + LENGTH);
        }
    }

    @Test
    void theGraceDoesNotRunWhileTheDatabaseRefusesWrites() {
        long back = START + 40 * SECOND;
        for (long now = START; now < back; now += SECOND) {
            grace.cutoff(now);
            grace.outage();
        }

        assertThat(reclaimAt(back)).isLessThan(START);
        assertThat(reclaimAt(back + LENGTH - 1)).isLessThan(START);
    }

    @Test
    void repeatedFailuresPostponeALeaseOnlySoFar() {
        for (long now = START; now < START + 600 * SECOND; now += SECOND) {
            grace.outage();
            long cutoff = reclaimAt(now);

            if (now > START + LENGTH) {
                assertThat(cutoff).isBetween(now - 2 * LENGTH, now - LENGTH);
            }
        }
    }

    private long reclaimAt(long now) {
        long cutoff = grace.cutoff(now);
        grace.writable(now);
        return cutoff;
    }
}
