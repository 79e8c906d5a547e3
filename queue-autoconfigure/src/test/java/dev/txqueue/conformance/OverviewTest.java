package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Finding;
import dev.txqueue.GroupBacklog;
import dev.txqueue.NodeSummary;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueSummary;
import dev.txqueue.Recurrence;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendResult;
import dev.txqueue.Throughput;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.internal.observation.Monitor;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

@OnEveryDatabase
class OverviewTest {

    static class Nightly {

        private final CountDownLatch gate = new CountDownLatch(1);

        @QueueListener(value = "nightly", cron = "0 0 0 29 2 *", zone = "Europe/Berlin")
        void run() throws InterruptedException {
            gate.await();
        }
    }

    static class Subscriber {

        @QueueListener(value = "billing", topic = "orders")
        void on(String event) {}
    }

    @Test
    void showsQueuesNodesAndWhatTheWholeClusterHasDone(Cluster cluster) {
        Node sender = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
        Node worker = cluster.start(
                new Recorder((payload, delivery) -> Assert.state(payload.equals("good"), "bad")),
                "retry.max-attempts=3");
        QueueAdmin admin = sender.admin();
        await().untilAsserted(() -> assertThat(admin.nodes())
                .extracting(NodeSummary::queues)
                .containsExactlyInAnyOrder(List.of(), List.of("q")));

        sender.queue("q").sendAll(List.of("good", "good", "bad"));
        worker.queue("unserved").send("x");
        worker.awaitLetter("q");
        worker.awaitDrained("q");
        admin.pause("stopped");
        admin.pause("unserved", Duration.ofHours(1));
        await().untilAsserted(() -> assertThat(admin.queues())
                .extracting(
                        QueueSummary::name,
                        it -> it.stats().ready(),
                        it -> it.stats().dead(),
                        QueueSummary::paused,
                        it -> it.pausedUntil() != null,
                        QueueSummary::nodes)
                .containsExactly(
                        tuple("q", 0L, 1L, false, false, 1),
                        tuple("stopped", 0L, 0L, true, false, 0),
                        tuple("unserved", 1L, 0L, true, true, 0)));
        admin.purge("unserved");
        assertThat(admin.queues().get(2).stats().ready()).isZero();

        Duration window = Duration.ofMinutes(5);
        await().untilAsserted(() -> assertThat(sums(admin.throughput(window))).containsExactly(4L, 2L, 2L, 1L));
        assertThat(sums(admin.throughput("q", window))).containsExactly(3L, 2L, 2L, 1L);
        assertThat(admin.throughput("idle", window))
                .hasSize(60)
                .isSortedAccordingTo(Comparator.comparing(Throughput::at));

        worker.close();
        await().until(admin::nodes, nodes -> nodes.size() == 1);
    }

    @Test
    void aNodeReportsItsLastCountsAsItLeaves(Cluster cluster) {
        Node node = cluster.start();
        await().until(() -> cluster.rows("node") == 1);
        node.queue("q").send("x");

        // A node that closes waits only three seconds for this write before it closes its pools.
        node.bean(Monitor.class).stop();

        await().until(() -> cluster.rows("node") == 0);
        assertThat(cluster.longs("SELECT sent FROM ${t}throughput WHERE queue = 'q'"))
                .containsExactly(1L);
    }

    @Test
    void whatADeadNodeLeftIsHiddenAndThenDeleted(Cluster cluster) {
        Node node = cluster.start();
        cluster.update("INSERT INTO ${t}node (name, started_at, seen_at, queues) VALUES ('dead', 1, 1, 'q')");
        cluster.update(
                "INSERT INTO ${t}throughput (step_at, sent, acked, retried, dead, queue, node) VALUES (0, 1, 1, 1, 1, 'q', 'dead')");

        assertThat(await().until(node.admin()::nodes, nodes -> !nodes.isEmpty()))
                .extracting(NodeSummary::name)
                .doesNotContain("dead");

        node.close();
        cluster.start().queue("q").send("x");
        await().until(() -> cluster.longs("SELECT seen_at FROM ${t}node WHERE name = 'dead'"), List::isEmpty);
        await().until(() -> cluster.longs("SELECT sent FROM ${t}throughput WHERE node = 'dead'"), List::isEmpty);
    }

    @Test
    void aScheduleRunsOutOfTurnButNeverTwiceAtOnce(Cluster cluster) {
        Nightly nightly = new Nightly();
        Node worker = cluster.start(nightly);
        QueueAdmin admin = cluster.start().admin();
        ScheduleSummary before = await().until(
                        admin::schedules, all -> all.size() == 1 && all.get(0).active())
                .get(0);
        assertThat(before.nextRunAt().atZone(ZoneId.of(before.zone())).toString())
                .contains("-02-29T00:00+01:00");
        assertThat(before.lastRunId()).isNull();
        assertThat(before.lastRunAt()).isNull();

        SendResult run = admin.runSchedule("nightly").orElseThrow();
        assertThat(run.duplicate()).isFalse();
        Instant ranAt = admin.schedules().get(0).lastRunAt();
        assertThat(ranAt).isCloseTo(worker.find(run.id()).enqueuedAt(), within(1, ChronoUnit.MINUTES));
        assertThat(admin.runSchedule("nightly")).contains(new SendResult(run.id(), true));
        assertThat(admin.runSchedule("unknown")).isEmpty();
        nightly.gate.countDown();
        worker.awaitDrained("nightly");
        worker.close();

        await().untilAsserted(() -> assertThat(admin.schedules())
                .containsExactly(new ScheduleSummary(
                        "nightly",
                        ScheduleSummary.OF_LISTENER,
                        false,
                        Recurrence.Kind.CRON,
                        "0 0 0 29 2 *",
                        "Europe/Berlin",
                        null,
                        null,
                        before.nextRunAt(),
                        false,
                        false,
                        run.id(),
                        ranAt)));
    }

    @Test
    void findingsNameWhatIsStuckAndGoWithIt(Cluster cluster) {
        cluster.start(cluster.application().beans(Subscriber.class).settings("txqueue.worker.enabled=false"))
                .close();
        cluster.update("UPDATE ${t}subscription SET served_at = 1");
        cluster.start(new Recorder((payload, delivery) -> {
            throw new DeadLetterException("secret");
        }));
        Node node = cluster.start(cluster.application().settings("txqueue.metrics.sample-interval=100ms"));
        QueueAdmin admin = node.admin();
        admin.pause("paused");
        node.queue("paused").send("x");
        node.queue("misspelt").send("x");
        long letter = node.queue("q").orderingKey("order-17").send("x").id();
        // Other tests' transactions may be old by the measure of so short an interval.
        Callable<List<Finding>> findings = () -> node.bean(QueueHealth.class).findings().stream()
                .filter(it -> it.kind() != Finding.Kind.OLD_TRANSACTION)
                .toList();

        await().untilAsserted(() -> {
            List<Finding> found = findings.call();
            assertThat(found)
                    .extracting(Finding::kind, Finding::queue)
                    .containsExactly(
                            tuple(Finding.Kind.NO_LISTENER, "misspelt"),
                            tuple(Finding.Kind.HELD_KEY, "q"),
                            tuple(Finding.Kind.ABANDONED_SUBSCRIPTION, "billing"));
            assertThat(found.get(1).text())
                    .contains("order-17", Long.toString(letter))
                    .doesNotContain("secret");
        });

        admin.purge("misspelt");
        admin.discard(letter);
        admin.unsubscribe("orders", "billing");
        await().until(findings, List::isEmpty);
    }

    @Test
    void everyQueueIsCountedHoweverManyThereAre(Cluster cluster) {
        Node node = cluster.start();
        node.transaction()
                .executeWithoutResult(status -> IntStream.range(1000, 2005)
                        .forEach(i -> node.queue("q" + i).send("x")));

        await().untilAsserted(() -> assertThat(node.admin().queues())
                .hasSize(1005)
                .allMatch(it -> it.stats().ready() == 1));
        // The node counts the last five together, so their rates are unknown and not zero.
        await().until(() ->
                node.admin().queues().stream().filter(it -> it.rates() == null).count() == 5);
    }

    @Test
    void aQueueShowsItsPaceAndTheSettingsOfEachNode(Cluster cluster) {
        Node node = cluster.start(new Recorder(), "rate-limit=5/s");
        cluster.start(new Recorder(), "rate-limit=5/s", "timeout=90s");
        node.queue("q").sendAll(Collections.nCopies(2000, "x"));
        await().until(node.admin()::queues, queues -> !queues.isEmpty());

        QueueSummary queue = await().until(
                        () -> node.admin().queues().get(0), it -> it.drainTime().isPresent());

        assertThat(queue.rates().ended()).isPositive().isLessThan(10);
        assertThat(queue.rates().handlerTime()).isPositive();
        assertThat(queue.drainTime().orElseThrow()).isGreaterThan(Duration.ofMinutes(2));
        assertThat(node.admin().settings("q"))
                .allSatisfy(it -> assertThat(it.values())
                        .containsEntry("rate-limit", "5/s")
                        .containsEntry("lease-duration", "30s"))
                .map(it -> it.values().get("timeout"))
                .containsExactlyInAnyOrder(null, "1m30s");
        assertThat(node.admin().settings("unserved")).isEmpty();
    }

    @Test
    void theLargestGroupsComeFirst(Cluster cluster) {
        Node node = cluster.start();
        Map.of("a", 2, "A", 3, "b", 5)
                .forEach((group, size) -> node.queue("q").group(group).sendAll(Collections.nCopies(size, "x")));
        node.queue("q").orderingKey("k").sendAll(Collections.nCopies(9, "x"));
        node.queue("other").group("b").send("x");

        assertThat(node.admin().groupBacklogs("q", 2))
                .containsExactly(new GroupBacklog("q", "b", 5, false), new GroupBacklog("q", "A", 3, false));
    }

    private static List<Long> sums(List<Throughput> series) {
        return Stream.<ToLongFunction<Throughput>>of(
                        Throughput::sent, Throughput::acked, Throughput::retried, Throughput::dead)
                .map(count -> series.stream().mapToLong(count).sum())
                .toList();
    }
}
