package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueHealth;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

/** A listener that ignores its timeout and the interrupt. */
@OnEveryDatabase
class AbandonedDeliveryTest {

    private final Semaphore release = new Semaphore(0);
    private final Recorder listener = new Recorder((payload, delivery) -> {
        if (payload.equals("stuck")) {
            release.acquireUninterruptibly();
        }
    });

    @AfterEach
    void releaseAll() {
        release.release(1000);
    }

    @Test
    void itIsReportedAndNotRunAgainBesideItselfWhileOtherMessagesGoOn(Cluster cluster) {
        Node node = cluster.start(listener, "concurrency=1", "timeout=500ms");
        long id = node.queue("q").send("stuck").id();
        await().until(() -> node.handled("q", "retried") > 0);
        node.queue("q").send("next");

        await().until(() -> listener.seen.contains("next") && node.handled("q", "deferred") > 0);
        assertThat(listener.seen).containsOnlyOnce("stuck");
        assertThat(node.bean(QueueHealth.class).findings()).anySatisfy(finding -> {
            assertThat(finding.kind().name()).isEqualTo("ABANDONED_DELIVERY");
            assertThat(finding.text()).contains("message " + id);
        });

        release.release(2);
        node.awaitDrained("q");
        await().until(() -> node.bean(QueueHealth.class).findings().isEmpty());
    }

    @Test
    void theRestOfItsBatchDoesNotWaitForIt(Cluster cluster) {
        // The calls that return must not reach the timeout, or their messages would wait for an hour.
        Node node = cluster.start(new Batches(release), "concurrency=1", "timeout=2s", "retry.initial-delay=1h");

        node.queue("q").sendAll(List.of(List.of(1), List.of(2), "undecodable"));

        await().until(() -> node.handled("q", "dead") == 1 && node.handled("q", "acked") == 1);
    }

    /** Fails as a whole, and then hangs in its first half. */
    record Batches(Semaphore release) {
        @QueueListener(value = "q", batchSize = 3)
        void on(List<List<Integer>> batch) {
            Assert.state(batch.size() == 1, "Too many at once");
            if (batch.get(0).contains(1)) {
                release.acquireUninterruptibly();
            }
        }
    }

    @Test
    void onlySoManyThreadsAreLostToIt(Cluster cluster) {
        Node node = cluster.start(listener, "concurrency=32", "timeout=500ms", "retry.initial-delay=1h");
        node.queue("q").sendAll(Collections.nCopies(100, "stuck"));

        await().during(Duration.ofSeconds(2)).until(() -> listener.seen.size() == 64);
    }
}
