package dev.txqueue.operations;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.Monitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Spring Boot caches a closed data source and so its registry, and a test suite or a restart closes many. */
class ClosedNodeTest {

    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void itsGaugesDoNotKeepAClosedApplicationInMemory() {
        List<WeakReference<Object>> gauged = runAndClose();

        await().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            System.gc();
            assertThat(gauged).allMatch(bean -> bean.refersTo(null));
        });
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void theNextApplicationOnTheRegistryHasItsOwnFigures() {
        runAndClose();

        try (Node next = start()) {
            send(next, 2);

            assertThat(ready()).isEqualTo(2);
            assertThat(next.sent("q")).isEqualTo(2);
        }
    }

    @Test
    void twoLiveApplicationsShareTheMetersAndEitherMayClose() {
        try (Node second = start()) {
            try (Node first = start()) {
                send(first, 3);
                send(second, 2);
                assertThat(second.sent("q")).isEqualTo(5);
                assertThat(ready()).isEqualTo(3);
            }
            assertThat(second.sent("q")).isEqualTo(5);
            assertThat(ready()).isEqualTo(2);
            assertThat(registry.find("txqueue.handler.time").timer()).isNotNull();
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    private Node start() {
        return Application.on(TestDatabase.create()).beans(registry).start();
    }

    private static void send(Node node, int messages) {
        node.queue("q").sendAll(Collections.nCopies(messages, "a"));
        node.bean(DepthSampler.class).outdate();
        node.bean(DepthSampler.class).recent();
    }

    private double ready() {
        return registry.get("txqueue.depth").tag("state", "ready").gauge().value();
    }

    private List<WeakReference<Object>> runAndClose() {
        try (Node node = start()) {
            send(node, 1);
            assertThat(registry.find("txqueue.depth").gauges()).isNotEmpty();
            return List.of(
                    new WeakReference<>(node.bean(Monitor.class)), new WeakReference<>(node.bean(DepthSampler.class)));
        }
    }
}
