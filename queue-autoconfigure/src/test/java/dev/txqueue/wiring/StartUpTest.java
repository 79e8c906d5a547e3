package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.databases.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;

class StartUpTest {

    private static final TestDatabase DATABASE = TestDatabase.create();

    private final ApplicationContextRunner application =
            Application.on(DATABASE).runner();

    @Test
    void aListenerGetsOddTextIntactAndIsMetered() {
        String text = "nul \0, half \ud83d, 😀, e\u0301, \u202e, \ufeff, '\"\\\r\n";
        application.withBean(Inbox.class).withBean(SimpleMeterRegistry.class).run(context -> {
            context.getBean(Outbox.class).send("inbox", text);
            MeterRegistry meters = context.getBean(MeterRegistry.class);
            await().untilAsserted(() -> {
                assertThat(context.getBean(Inbox.class).received).containsExactly(text);
                assertThat(meters.get("txqueue.handled")
                                .tags("queue", "inbox", "outcome", "acked")
                                .functionCounter()
                                .count())
                        .isEqualTo(1);
                assertThat(meters.get("txqueue.handler.time")
                                .tag("queue", "inbox")
                                .timer()
                                .count())
                        .isEqualTo(1);
                assertThat(meters.get("txqueue.wait.time")
                                .tag("queue", "inbox")
                                .timer()
                                .count())
                        .isEqualTo(1);
            });
        });
    }

    @ParameterizedTest
    @CsvSource({
        "txqueue.worker.pol-interval, 1s, unbound",
        "txqueue.queues.mail.concurency, 2, unbound",
        "txqueue.queues.mail.concurrency, 0, at least 1",
        "txqueue.queues.mail.rate-limit, fast, positive rate",
        "txqueue.defaults.lease-duration, 30, needs a unit",
        "txqueue.defaults.retry.jitter, 1.5, between 0 and 1",
        "txqueue.schema.name, my-queues, lower-case letters",
        "txqueue.max-payload-size, 1GB, between 1B and 256MB"
    })
    void aBadSettingIsNamed(String key, String value, String rule) {
        application
                .withPropertyValues(key + "=" + value)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContainingAll(key, rule));
    }

    static Stream<Arguments> badListeners() {
        return Stream.of(
                Arguments.of(TwoPayloads.class, "more than one payload"),
                Arguments.of(BatchWithoutList.class, "only a List"),
                Arguments.of(ReturnsFuture.class, "returns a Future"),
                Arguments.of(RunsAsync.class, "is @Async"));
    }

    @ParameterizedTest
    @MethodSource("badListeners")
    void aBadListenerIsNamed(Class<?> listener, String problem) {
        application
                .withBean(listener)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(listener.getSimpleName() + ".on", problem));
    }

    @Test
    void validateModeCreatesNothingAndAcceptsAMigratedSchema() {
        ApplicationContextRunner migrating = application.withPropertyValues("txqueue.schema.name=checked");
        ApplicationContextRunner validating = migrating.withPropertyValues("txqueue.schema.mode=validate");
        validating.run(context -> assertThat(context)
                .getFailure()
                .rootCause()
                .hasMessageContainingAll("'checked'", "txqueue.schema.mode"));
        assertThat(tables(DATABASE, "checked")).isEmpty();

        migrating.run(context -> assertThat(context).hasNotFailed());
        validating.run(context ->
                assertThat(context.getBean(Outbox.class).send("mail", "x").id()).isPositive());
    }

    @Test
    void theApplicationsOwnOutboxWins() {
        Outbox own = mock(Outbox.class);
        application
                .withBean(Outbox.class, () -> own)
                .run(context -> assertThat(context).getBean(Outbox.class).isSameAs(own));
    }

    @Test
    void theApplicationsFlywayIsUndisturbed(@TempDir Path scripts) throws IOException {
        Files.writeString(scripts.resolve("V1__orders.sql"), "CREATE TABLE orders (id int)");
        TestDatabase database = TestDatabase.create();
        Application.on(database)
                .runner()
                .withConfiguration(AutoConfigurations.of(FlywayAutoConfiguration.class))
                .withPropertyValues("spring.flyway.locations=filesystem:" + scripts)
                .run(context -> assertThat(context.getBean(Flyway.class).info().all())
                        .singleElement()
                        .satisfies(applied -> assertThat(applied.getScript()).isEqualTo("V1__orders.sql")));
        assertThat(tables(database, "public")).containsExactlyInAnyOrder("orders", "flyway_schema_history");
        assertThat(tables(database, "txqueue")).contains("message").doesNotContain("orders");
    }

    private static List<String> tables(TestDatabase database, String schema) {
        return database.jdbc()
                .sql("SELECT tablename FROM pg_tables WHERE schemaname = ?")
                .param(schema)
                .query(String.class)
                .list();
    }

    static class Inbox {
        final List<String> received = new CopyOnWriteArrayList<>();

        @QueueListener("inbox")
        void on(String text) {
            received.add(text);
        }
    }

    static class TwoPayloads {
        @QueueListener("bad")
        void on(String first, String second) {}
    }

    static class BatchWithoutList {
        @QueueListener(value = "bad", batchSize = 10)
        void on(String text) {}
    }

    static class ReturnsFuture {
        @QueueListener("bad")
        Future<String> on(String text) {
            return CompletableFuture.completedFuture(text);
        }
    }

    static class RunsAsync {
        @Async
        @QueueListener("bad")
        void on(String text) {}
    }
}
