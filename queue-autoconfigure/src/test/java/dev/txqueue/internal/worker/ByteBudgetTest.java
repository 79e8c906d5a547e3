package dev.txqueue.internal.worker;

import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.TransactionSlots;
import dev.txqueue.internal.listener.Listeners;
import dev.txqueue.internal.loop.HandlerThreads;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ByteBudgetTest {

    private static final int LARGE = 1 << 20;

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @Test
    void whileLongJobsFillTheBudgetAnotherQueueStillGetsItsSmallMessages() {
        Node node = cluster.start(
                cluster.application().settings("txqueue.worker.enabled=false").beans(Queues.class));
        WorkerSettings settings =
                new WorkerSettings(Duration.ofMillis(100), Duration.ZERO, new TransactionSlots(1), LARGE);
        try (Workers workers = new Workers(
                node.bean(Store.class),
                node.bean(Deliverer.class),
                node.bean(HandlerThreads.class),
                settings,
                node.bean(Listeners.class)::endpoints,
                List::of)) {
            workers.start();
            node.outbox().send("hog", new byte[LARGE + 1]);
            node.seen().await("hog", 1);
            node.outbox().send("other", new byte[LARGE]);
            awaitSteady().until(() -> node.seen().on("other").isEmpty());

            node.queue("other").priority(Priority.HIGH).send(new byte[1]);
            assertThat(node.seen().await("other", 1)).containsExactly(1);

            node.seen().add("go on", true);
            assertThat(node.seen().await("other", 2)).containsExactly(1, LARGE);
        }
    }

    record Queues(Seen seen) {

        @QueueListener("hog")
        void hog() {
            seen.add("hog", true);
            seen.await("go on", 1);
        }

        @QueueListener("other")
        void other(byte[] payload) {
            seen.add("other", payload.length);
        }
    }
}
