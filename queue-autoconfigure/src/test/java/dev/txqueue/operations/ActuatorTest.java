package dev.txqueue.operations;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import brave.Span;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.Recurrence;
import dev.txqueue.Workflow;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.observation.PublishedMeters;
import dev.txqueue.internal.observation.WorkflowMeters;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A web node that only sends and a worker node, both with the actuator, Prometheus and a tracer. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ActuatorTest {

    private static final Pattern WANTED = Pattern.compile(
            "dev\\.txqueue\\..*|org\\.springframework\\.boot\\.(actuate|autoconfigure|health|http\\.converter|jackson|jdbc|micrometer|servlet|tomcat|transaction|webmvc)\\..*");

    private final TestDatabase database = TestDatabase.create();
    private final Seen seen = new Seen();
    private final HttpClient http = HttpClient.newHttpClient();

    @AutoClose
    private final Node web = start(WebApplicationType.SERVLET, Orders.class, "txqueue.worker.enabled=false");

    @AutoClose
    private final Node worker = start(WebApplicationType.NONE, Mailer.class);

    @EnableAutoConfiguration
    static class Main {}

    @RestController
    static class Orders {

        private final Outbox outbox;

        Orders(Outbox outbox) {
            this.outbox = outbox;
        }

        @PostMapping("/orders")
        long place() {
            return outbox.queue("emails").send("receipt").id();
        }
    }

    static class Mailer {

        private final Seen seen;
        private final Tracer tracer;
        private final Outbox outbox;

        Mailer(Seen seen, Tracer tracer, Outbox outbox) {
            this.outbox = outbox;
            this.seen = seen;
            this.tracer = tracer;
        }

        @QueueListener("emails")
        void send(String email, Delivery delivery) {
            seen.add("emails", List.of(traceId(), MDC.get("traceId"), MDC.get("txqueue.queue"), MDC.get("txqueue.id")));
            Assert.state(delivery.attempt() > 1, "The first attempt fails");
        }

        @QueueListener(value = "index", batchSize = 10)
        void index(List<String> documents) {
            seen.add("index", List.of(documents.size(), traceId()));
        }

        @QueueListener("campaign")
        void campaign(String name, Workflow flow) {
            flow.step("draft", () -> seen.add("campaign", traceId()));
            flow.sleep("pause", Duration.ZERO);
            flow.call("index", outbox.queue("proofs"), name);
            flow.transactionalStep("close", () -> seen.add("campaign", traceId()));
        }

        @QueueListener("proofs")
        void proof(String name) {
            seen.add("campaign", traceId());
        }

        private String traceId() {
            return tracer.currentSpan().context().traceId();
        }
    }

    @Test
    void oneTraceSpansAWorkflowsRunsStepsAndCalls() {
        web.outbox().send("campaign", "spring");

        List<Object> traces = seen.await("campaign", 3);
        assertThat(traces).containsOnly(traces.get(0));
        assertThat(await().until(() -> spans((String) traces.get(0)), found -> found.size() == 8))
                .allMatch(span -> span.error() == null)
                .extracting(MutableSpan::name)
                .containsExactlyInAnyOrder(
                        "send campaign",
                        "process campaign",
                        "step draft",
                        "process campaign",
                        "send proofs",
                        "process proofs",
                        "process campaign",
                        "step close");
        MeterRegistry meters = worker.bean(MeterRegistry.class);
        assertThat(meters.get("txqueue.workflow.records")
                        .tags("queue", "campaign", "state", "done")
                        .functionCounters())
                .extracting(counter -> counter.getId().getTag("kind") + counter.count())
                .containsExactlyInAnyOrder("step1.0", "sleep1.0", "call1.0", "transactional_step1.0");
        assertThat(meters.find("txqueue.step").meters()).isEmpty();
    }

    @Test
    void oneTraceRunsFromARequestToAHandlerOnAnotherNodeAndItsRetry() throws Exception {
        String trace = "4bf92f3577b34da6a3ce929d0e0e4736";

        String id = call(request("/orders")
                        .POST(BodyPublishers.noBody())
                        .header("traceparent", "00-" + trace + "-00f067aa0ba902b7-01"))
                .body();

        List<String> context = List.of(trace, trace, "emails", id);
        assertThat(seen.await("emails", 2)).containsExactly(context, context);
        List<MutableSpan> spans = await().until(() -> spans(trace), found -> found.size() == 3);
        MutableSpan send = spans.get(0);
        assertThat(send.name()).isEqualTo("send emails");
        assertThat(send.kind()).isEqualTo(Span.Kind.PRODUCER);
        assertThat(spans).allMatch(span -> span.tag("messaging.batch.message_count") == null);
        assertThat(spans.subList(1, 3))
                .extracting(
                        MutableSpan::name,
                        MutableSpan::parentId,
                        span -> span.tag("txqueue.attempt"),
                        span -> span.error() != null)
                .containsExactly(
                        tuple("process emails", send.id(), "1", true), tuple("process emails", send.id(), "2", false));
        await().untilAsserted(() -> assertThat(web.bean(MeterRegistry.class).getMeters())
                .extracting(meter -> meter.getId().getName())
                .contains("http.server.requests")
                .doesNotContain("txqueue.send"));
    }

    @Test
    void aTickDoesNotCarryTheTraceInWhichItsScheduleWasMade() {
        Observation.createNotStarted("request", web.bean(ObservationRegistry.class))
                .observe(() -> {
                    web.queue("sent").send("traced");
                    web.queue("ticked").schedule("s", Recurrence.fixedRate(Duration.ofDays(1)), "tick");
                });
        QueueReceiver receiver = web.bean(QueueReceiver.class);
        Function<String, Map<String, String>> headers = queue -> {
            Lease lease = await().until(() -> receiver.receive(queue, 1, Duration.ofMinutes(1)), it -> !it.isEmpty())
                    .get(0);
            lease.ack();
            return lease.headers();
        };

        assertThat(headers.apply("sent")).containsKey("traceparent");
        assertThat(headers.apply("ticked")).isEmpty();
    }

    @Test
    void aBatchJoinsATraceOnlyIfAllItsMessagesBelongToIt() {
        String trace = "11111111111111111111111111111111";
        Destination traced = web.queue("index").header("traceparent", "00-" + trace + "-00f067aa0ba902b7-01");

        traced.sendAll(List.of("a", "b"));
        assertThat(seen.await("index", 1)).containsExactly(List.of(2, trace));
        await().untilAsserted(() -> assertThat(spans(trace))
                .extracting(span -> span.tag("messaging.batch.message_count"))
                .containsExactly("2"));

        web.transaction().executeWithoutResult(status -> {
            traced.sendAll(List.of("c", "d"));
            web.queue("index").send("e");
        });
        assertThat(seen.await("index", 2).get(1))
                .asInstanceOf(InstanceOfAssertFactories.LIST)
                .contains(3)
                .doesNotContain(trace);
    }

    @Test
    void headersAtTheLimitAreSentWithoutATrace() {
        long id = web.queue("full")
                .header("h", "x".repeat(Limits.HEADER_BYTES - 1))
                .send("x")
                .id();

        assertThat(web.find(id).headers()).containsOnlyKeys("h");
    }

    @Test
    void theActuatorWithoutATracerObservesNothing() {
        Recorder listener = new Recorder();
        try (Node node = Application.on(database)
                .autoConfigurations(MetricsAutoConfiguration.class, ObservationAutoConfiguration.class)
                .beans(listener, SimpleMeterRegistry.class)
                .start()) {
            node.queue("q").send("x");
            await().until(() -> node.handled("q", "acked") == 1);
            Observation.start("other", node.bean(ObservationRegistry.class)).stop();

            assertThat(node.bean(MeterRegistry.class).getMeters())
                    .extracting(meter -> meter.getId().getName())
                    .contains("other")
                    .doesNotContain("txqueue.send", "txqueue.process");
        }
    }

    @Test
    void healthAndTheEndpointNameAQueueThatNobodyReads() throws Exception {
        web.queue("misspelt").send("x");

        await().untilAsserted(() -> {
            JsonNode health = json("/actuator/health").at("/components/txQueue");
            assertThat(health.path("status").asString()).isEqualTo("UP");
            assertThat(health.at("/details/findings").toString()).contains("NO_LISTENER", "misspelt");
        });
        JsonNode report = json("/actuator/txqueue");
        assertThat(report.at("/queues/misspelt/ready").asLong()).isEqualTo(1);
        assertThat(report.path("findings").toString()).contains("misspelt");
        assertThat(call(request("/actuator/txqueue").POST(BodyPublishers.noBody()))
                        .statusCode())
                .isEqualTo(405);
    }

    @ParameterizedTest
    @ValueSource(strings = {"prometheus-rules.yml", "grafana-dashboard.json", "monitoring.md"})
    void everyMetricAndLabelValueThatTheManualNamesIsScraped(String file) throws Exception {
        web.queue("measured").send("x");
        // A tick that was due could be sent, and counted, by the other node first.
        Recurrence farOff = Recurrence.fixedRate(Duration.ofDays(1)).from(Instant.parse("2999-01-01T00:00:00Z"));
        web.queue("measured").schedule("daily", farOff, "x");
        web.admin().runSchedule("measured", "daily");
        // This node runs no workflow, and the meter exists only once it has counted.
        new WorkflowMeters(web.bean(PublishedMeters.class))
                .recorded("measured", WorkflowRecord.Kind.STEP, WorkflowRecord.State.DONE);
        String text = Files.readString(Path.of("..", "docs", file)).replace("\\\"", "\"");
        List<MatchResult> selectors = Pattern.compile("\\b(txqueue_\\w+)(\\{[^}]*})?")
                .matcher(text)
                .results()
                .toList();
        assertThat(selectors).hasSizeGreaterThan(5);

        await().untilAsserted(() -> {
            List<String> scrape =
                    call(request("/actuator/prometheus")).body().lines().toList();
            for (MatchResult selector : selectors) {
                List<String> series = scrape.stream()
                        .filter(line -> line.startsWith(selector.group(1) + "{"))
                        .toList();
                assertThat(series).as(selector.group()).isNotEmpty();
                labels(selector.group())
                        .forEach(label ->
                                assertThat(series).as(selector.group()).anyMatch(line -> line.contains(label)));
            }
        });
    }

    private static Stream<String> labels(String selector) {
        return Pattern.compile("(state|outcome|kind)[=!]~?\"([^\"]+)\"")
                .matcher(selector)
                .results()
                .flatMap(label ->
                        Stream.of(label.group(2).split("\\|")).map(value -> label.group(1) + "=\"" + value + '"'));
    }

    private List<MutableSpan> spans(String trace) {
        return seen.on("spans").stream()
                .map(MutableSpan.class::cast)
                .filter(span -> span.traceId().equals(trace) && span.tag("messaging.system") != null)
                .sorted(Comparator.comparing(span -> Objects.requireNonNullElse(span.tag("txqueue.attempt"), "0")))
                .toList();
    }

    private JsonNode json(String path) throws Exception {
        return JsonMapper.shared().readTree(call(request(path)).body());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(
                "http://127.0.0.1:" + web.context().getEnvironment().getProperty("local.server.port") + path));
    }

    private HttpResponse<String> call(HttpRequest.Builder request) throws Exception {
        return http.send(request.build(), BodyHandlers.ofString());
    }

    private Node start(WebApplicationType type, Class<?> bean, String... settings) {
        String unwanted = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(WANTED.asMatchPredicate().negate())
                .collect(Collectors.joining(","));
        SpanHandler spans = new SpanHandler() {
            @Override
            public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                seen.add("spans", span);
                return true;
            }
        };
        return new Node(new SpringApplicationBuilder(Main.class, bean)
                .web(type)
                .registerShutdownHook(false)
                .initializers(context -> {
                    context.getBeanFactory().registerSingleton("seen", seen);
                    context.getBeanFactory().registerSingleton("spans", spans);
                })
                .properties(database.properties())
                .properties(settings)
                .properties(
                        "spring.autoconfigure.exclude=" + unwanted,
                        "spring.main.banner-mode=off",
                        "spring.datasource.hikari.maximum-pool-size=2",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=health,prometheus,txqueue",
                        "management.endpoint.health.show-details=always",
                        "management.tracing.sampling.probability=1",
                        "txqueue.metrics.sample-interval=200ms",
                        "txqueue.defaults.retry.initial-delay=10ms")
                .run());
    }
}
