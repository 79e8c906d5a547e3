package dev.txqueue.internal.receive;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Holds up the one thread on which a JVM's futures time out, as any code of the application can. */
@Isolated
class LateTimerTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @AutoClose
    private final Cluster cluster = Variant.H2.cluster();

    @Test
    void aPollWhoseWaitIsOverLeavesTheMessageToTheNext() {
        Node node = cluster.start();
        Store store = node.bean(Store.class);
        LongPolls polls = new LongPolls(
                node.bean(QueueReceiver.class), store.side(), store.leasing(), store.leases(), store.wakeups(), HOUR);
        var held = new CompletableFuture<Boolean>();
        var released = new CompletableFuture<Boolean>();
        try {
            CompletableFuture.delayedExecutor(0, TimeUnit.SECONDS, Runnable::run)
                    .execute(() -> {
                        held.complete(true);
                        released.join();
                    });
            assertThat(held).succeedsWithin(PATIENCE);
            CompletableFuture<List<Lease>> waiting = polls.await("q", 1, HOUR, HOUR);
            CompletableFuture<List<Lease>> over = polls.await("q", 1, HOUR, Duration.ofNanos(1));

            node.outbox().send("q", "job");

            assertThat(over).succeedsWithin(PATIENCE).isEqualTo(List.of());
            assertThat(waiting).succeedsWithin(PATIENCE).matches(leases -> leases.size() == 1);
        } finally {
            released.complete(true);
            polls.stop();
        }
    }
}
