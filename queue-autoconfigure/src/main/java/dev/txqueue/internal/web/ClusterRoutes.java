package dev.txqueue.internal.web;

import dev.txqueue.Finding;
import dev.txqueue.NodeSummary;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.Subscription;
import dev.txqueue.Throughput;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Queues, nodes, subscriptions and schedules. */
record ClusterRoutes(QueueAdmin admin, QueueHealth health) {

    private static final Duration DEFAULT_WINDOW = Duration.ofMinutes(5);

    List<Route> routes() {
        return List.of(
                Route.view("/findings", call -> Json.list("findings", health.findings(), it -> finding(it, call))),
                Route.view("/queues", call -> Json.list("queues", admin.queues(), ClusterRoutes::queue)),
                Route.view("/queues/stats", call -> stats(admin.stats(call.queue())))
                        .taking("queue"),
                Route.act("/queues/pause", this::pause).taking("queue", "duration"),
                Route.act("/queues/resume", this::resume).taking("queue"),
                Route.view("/throughput", this::throughput).taking("queue", "window"),
                Route.view("/nodes", call -> Json.list("nodes", admin.nodes(), ClusterRoutes::node)),
                Route.view(
                        "/subscriptions",
                        call -> Json.list("subscriptions", admin.subscriptions(), ClusterRoutes::subscription)),
                Route.act("/subscriptions/remove", this::unsubscribe).taking("topic", "queue"),
                Route.view("/schedules", call -> Json.list("schedules", admin.schedules(), ClusterRoutes::schedule)),
                Route.act("/schedules/run", this::runSchedule).taking("queue"));
    }

    private JsonNode pause(ApiRequest call) {
        String queue = call.queue();
        call.input().duration("duration").ifPresentOrElse(time -> admin.pause(queue, time), () -> admin.pause(queue));
        return Json.object();
    }

    private JsonNode resume(ApiRequest call) {
        admin.resume(call.queue());
        return Json.object();
    }

    private JsonNode throughput(ApiRequest call) {
        Duration window = call.input().duration("window").orElse(DEFAULT_WINDOW);
        List<Throughput> steps = call.input()
                .text("queue")
                .map(queue -> admin.throughput(queue, window))
                .orElseGet(() -> admin.throughput(window));
        return Json.list("steps", steps, ClusterRoutes::step).put("stepSeconds", Throughput.STEP.toSeconds());
    }

    private JsonNode unsubscribe(ApiRequest call) {
        if (!admin.unsubscribe(call.input().required("topic"), call.queue())) {
            throw Problem.notFound("There is no such subscription");
        }
        return Json.object();
    }

    private JsonNode runSchedule(ApiRequest call) {
        return admin.runSchedule(call.queue())
                .map(SendRoutes::view)
                .orElseThrow(() -> Problem.notFound("That queue has no schedule"));
    }

    private static JsonNode finding(Finding finding, ApiRequest call) {
        return Json.object()
                .put("kind", Json.word(finding.kind()))
                .put("outage", finding.kind().isOutage())
                .put("queue", finding.queue())
                .put("text", finding.text())
                .put("error", call.reveal(finding.error()));
    }

    private static JsonNode queue(QueueSummary queue) {
        return Json.object()
                .put("name", queue.name())
                .put("nodes", queue.nodes())
                .put("paused", queue.paused())
                .put("pausedUntil", Json.time(queue.pausedUntil()))
                .put("capped", queue.isCapped())
                .setAll(stats(queue.stats()));
    }

    private static ObjectNode stats(QueueStats stats) {
        return Json.object()
                .put("ready", stats.ready())
                .put("scheduled", stats.scheduled())
                .put("blocked", stats.blocked())
                .put("running", stats.running())
                .put("dead", stats.dead())
                .put("oldestReadySeconds", Json.seconds(stats.oldestReadyAge()))
                .put("oldestRunningSeconds", Json.seconds(stats.oldestRunningAge()));
    }

    private static JsonNode step(Throughput step) {
        return Json.object()
                .put("at", Json.time(step.at()))
                .put("sent", step.sent())
                .put("acked", step.acked())
                .put("retried", step.retried())
                .put("dead", step.dead());
    }

    private static JsonNode node(NodeSummary node) {
        return Json.object()
                .put("name", node.name())
                .put("startedAt", Json.time(node.startedAt()))
                .put("seenAt", Json.time(node.seenAt()))
                .putPOJO("queues", node.queues());
    }

    private static JsonNode subscription(Subscription subscription) {
        return Json.object()
                .put("topic", subscription.topic())
                .put("queue", subscription.queue())
                .put("servedAt", Json.time(subscription.servedAt()))
                .put("abandoned", subscription.abandoned());
    }

    private static JsonNode schedule(ScheduleSummary schedule) {
        Long lastRun = schedule.lastRunId();
        return Json.object()
                .put("queue", schedule.queue())
                .put("expression", schedule.expression())
                .put("zone", schedule.zone())
                .put("nextRunAt", Json.time(schedule.nextRunAt()))
                .put("active", schedule.active())
                .put("lastRunId", lastRun == null ? null : Json.id(lastRun));
    }
}
