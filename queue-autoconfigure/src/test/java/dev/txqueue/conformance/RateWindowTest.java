package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class RateWindowTest {

    private static final int RATE = 1000;

    @Test
    void noSecondSeesMoreStartsThanTheRateAllows(Cluster cluster) {
        Queue<Long> starts = new ConcurrentLinkedQueue<>();
        Node node = cluster.start(
                new Recorder((payload, delivery) -> starts.add(System.nanoTime())), "rate-limit=" + RATE + "/s");

        node.queue("q").sendAll(Collections.nCopies(RATE + 200, "a"));

        await().until(() -> starts.size() == RATE + 200);
        List<Long> sorted = starts.stream().sorted().toList();
        assertThat(IntStream.range(RATE, sorted.size())
                        .mapToLong(i -> sorted.get(i) - sorted.get(i - RATE))
                        .min()
                        .orElseThrow())
                .isGreaterThan(TimeUnit.SECONDS.toNanos(1));
    }
}
