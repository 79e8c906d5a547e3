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
        assertThat(registry.find("txqueue.findings").gauges()).isNotEmpty();
    }

    private List<WeakReference<Object>> runAndClose() {
        try (Node node = Application.on(TestDatabase.create()).beans(registry).start()) {
            node.queue("q").send("a");
            node.bean(DepthSampler.class).outdate();
            node.bean(DepthSampler.class).recent();
            assertThat(registry.find("txqueue.depth").gauges()).isNotEmpty();
            return List.of(
                    new WeakReference<>(node.bean(Monitor.class)), new WeakReference<>(node.bean(DepthSampler.class)));
        }
    }
}
