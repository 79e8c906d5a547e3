package dev.txqueue.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HandlerThreadsTest {

    @Test
    void aBusyQueueLeavesTheNodesNewThreadsToTheOthers() {
        Quota ofNode = new Quota(20_000, Duration.ofDays(1));
        HandlerThreads busy = new HandlerThreads(false, ofNode);
        HandlerThreads quiet = new HandlerThreads(false, ofNode);

        assertThat(reusesAmong(30_000, busy)).isPositive();

        assertThat(reusesAmong(1_000, quiet)).isZero();
    }

    private static long reusesAmong(int deliveries, HandlerThreads threads) {
        return Stream.generate(threads::reuse)
                .limit(deliveries)
                .filter(reused -> reused)
                .count();
    }
}
