package dev.txqueue.docs;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.observation.ProcessObservationConvention;
import dev.txqueue.observation.QueueObservation;
import dev.txqueue.observation.SendObservationConvention;
import io.micrometer.common.KeyValue;
import io.micrometer.common.KeyValues;
import io.micrometer.common.docs.KeyName;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.context.annotation.Bean;

class ObservationConventionTest {

    private final Stopped stopped = new Stopped(new ConcurrentHashMap<>());

    @Test
    void theDefaultsHaveTheDocumentedKeys() {
        observe();

        assertThat(stopped.byName).containsOnlyKeys("txqueue.send", "txqueue.process");
        assertDocumented(QueueObservation.SEND, stopped.byName.get("txqueue.send"));
        assertDocumented(QueueObservation.PROCESS, stopped.byName.get("txqueue.process"));
    }

    @Test
    void aBeanReplacesNamesAndTags() {
        observe(Conventions.class);

        assertThat(stopped.byName).containsOnlyKeys("mail.out", "txqueue.process");
        assertThat(stopped.byName.get("mail.out").getContextualName()).isEqualTo("2 to q");
        assertThat(stopped.byName.get("txqueue.process").getAllKeyValues())
                .contains(
                        KeyValue.of("tenant", "acme"),
                        KeyValue.of("txqueue.attempt", "1"),
                        KeyValue.of("messaging.destination.name", "q"));
    }

    private void observe(Object... beans) {
        try (Node node = Application.on(TestDatabase.create())
                .autoConfigurations(MetricsAutoConfiguration.class, ObservationAutoConfiguration.class)
                .beans(stopped, Listener.class, SimpleMeterRegistry.class)
                .beans(beans)
                .start()) {
            node.queue("q").header("tenant", "acme").sendAll(List.of("a", "b"));
            await().until(() -> node.handled("q", "acked") == 2 && stopped.byName.size() == 2);

            assertThat(node.bean(MeterRegistry.class).getMeters())
                    .extracting(meter -> meter.getId().getName())
                    .doesNotContainAnyElementsOf(stopped.byName.keySet());
        }
    }

    private static void assertDocumented(QueueObservation documentation, Observation.Context context) {
        assertThat(context.getLowCardinalityKeyValues())
                .extracting(KeyValue::getKey)
                .containsExactlyInAnyOrderElementsOf(names(documentation.getLowCardinalityKeyNames()));
        assertThat(context.getHighCardinalityKeyValues())
                .extracting(KeyValue::getKey)
                .isNotEmpty()
                .isSubsetOf(names(documentation.getHighCardinalityKeyNames()));
    }

    private static List<String> names(KeyName[] keys) {
        return Stream.of(keys).map(KeyName::asString).toList();
    }

    static class Conventions {

        @Bean
        ProcessObservationConvention tenantInSpans() {
            return new ProcessObservationConvention() {
                @Override
                public KeyValues getHighCardinalityKeyValues(Context context) {
                    String tenant = context.deliveries().get(0).headers().getOrDefault("tenant", "none");
                    return super.getHighCardinalityKeyValues(context).and("tenant", tenant);
                }
            };
        }

        @Bean
        SendObservationConvention renamedSends() {
            return new SendObservationConvention() {
                @Override
                public String getName() {
                    return "mail.out";
                }

                @Override
                public String getContextualName(Context context) {
                    return context.messages() + " to " + context.destination();
                }
            };
        }
    }

    record Stopped(Map<String, Observation.Context> byName) implements ObservationHandler<Observation.Context> {

        @Override
        public void onStop(Observation.Context context) {
            byName.put(context.getName(), context);
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }
    }

    static class Listener {
        @QueueListener("q")
        void on(String payload) {}
    }
}
