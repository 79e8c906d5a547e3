package dev.txqueue.internal.web.routes;

import static dev.txqueue.internal.web.routes.Route.doneOrNotFound;
import static dev.txqueue.internal.web.routes.Route.get;
import static dev.txqueue.internal.web.routes.Route.post;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.txqueue.Finding;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueRates;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.Throughput;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Queues, nodes and subscriptions. */
record ClusterRoutes(QueueAdmin admin, QueueHealth health) {

    private static final Duration DEFAULT_WINDOW = Duration.ofMinutes(5);

    private record Pause(String queue, @Nullable Duration duration) {}

    private record Window(@Nullable String queue, @Nullable Duration window) {}

    private record Unsubscribe(String topic, String queue) {}

    private record FindingView(@JsonUnwrapped Finding finding, boolean outage) {}

    private record QueueView(
            @JsonUnwrapped @JsonIgnoreProperties({"stats", "rates"})
            QueueSummary queue,

            @JsonUnwrapped StatsView depth,
            List<MessageState> cappedStates,
            @Nullable Double sentPerSecond,
            @Nullable Double endedPerSecond,
            @Nullable Double handlerSeconds,
            @Nullable Double drainSeconds) {}

    private record OneOrAll(@Nullable String queue) {}

    private record StatsView(
            @JsonUnwrapped @JsonIgnoreProperties({"oldestReadyAge", "oldestRunningAge"})
            QueueStats counts,

            double oldestReadySeconds,
            double oldestRunningSeconds) {}

    List<Route> routes() {
        return List.of(
                get("/findings", request -> Map.of("findings", findings())),
                get("/queues", OneOrAll.class, (in, request) -> Map.of("queues", queues(in.queue()))),
                get("/queues/settings", InQueue.class, (in, request) -> Map.of("settings", admin.settings(in.queue()))),
                get("/queues/stats", InQueue.class, (in, request) -> view(admin.stats(in.queue()))),
                post("/queues/pause", Pause.class, this::pause),
                post("/queues/resume", InQueue.class, this::resume),
                get("/throughput", Window.class, this::throughput),
                get("/nodes", request -> Map.of("nodes", admin.nodes())),
                get("/subscriptions", request -> Map.of("subscriptions", admin.subscriptions())),
                post("/subscriptions/remove", Unsubscribe.class, this::unsubscribe));
    }

    private List<FindingView> findings() {
        return health.findings().stream()
                .map(it -> new FindingView(it, it.kind().isOutage()))
                .toList();
    }

    private List<QueueView> queues(@Nullable String only) {
        return admin.queues().stream()
                .filter(it -> only == null || only.equals(it.name()))
                .map(ClusterRoutes::view)
                .toList();
    }

    private Object pause(Pause pause, ApiRequest request) {
        if (pause.duration() == null) {
            admin.pause(pause.queue());
        } else {
            admin.pause(pause.queue(), pause.duration());
        }
        return Route.DONE;
    }

    private Object resume(InQueue in, ApiRequest request) {
        admin.resume(in.queue());
        return Route.DONE;
    }

    private Object throughput(Window in, ApiRequest request) {
        Duration window = requireNonNullElse(in.window(), DEFAULT_WINDOW);
        List<Throughput> steps = in.queue() == null ? admin.throughput(window) : admin.throughput(in.queue(), window);
        return Map.of("steps", steps, "stepSeconds", Throughput.STEP.toSeconds());
    }

    private Object unsubscribe(Unsubscribe from, ApiRequest request) {
        return doneOrNotFound(admin.unsubscribe(from.topic(), from.queue()), "There is no such subscription");
    }

    private static QueueView view(QueueSummary queue) {
        Optional<QueueRates> rates = Optional.ofNullable(queue.rates());
        return new QueueView(
                queue,
                view(queue.stats()),
                queue.cappedStates(),
                rates.map(QueueRates::sent).orElse(null),
                rates.map(QueueRates::ended).orElse(null),
                rates.map(QueueRates::handlerTime)
                        .map(time -> time.toNanos() / 1e9)
                        .orElse(null),
                queue.drainTime().map(time -> time.toMillis() / 1e3).orElse(null));
    }

    private static StatsView view(QueueStats stats) {
        return new StatsView(
                stats,
                stats.oldestReadyAge().toMillis() / 1e3,
                stats.oldestRunningAge().toMillis() / 1e3);
    }
}
