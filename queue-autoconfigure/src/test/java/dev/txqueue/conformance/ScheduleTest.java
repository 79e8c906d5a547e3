package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.MessageDetails;
import dev.txqueue.Priority;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.Recurrence;
import dev.txqueue.SchedulePage;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendInterceptor;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.internal.jdbc.Micros;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Guarantee 15. */
@OnEveryDatabase
class ScheduleTest {

    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration MOMENT = Duration.ofMillis(50);
    private static final Recurrence DAILY = Recurrence.fixedRate(DAY);
    private static final Recurrence OFTEN = Recurrence.fixedRate(MOMENT);

    record Report(String customer) {}

    record Run(String customer, Instant scheduledAt, Map<String, String> headers) {}

    record Reports(Seen seen) {

        @QueueListener("q")
        void on(Report report, Delivery tick) {
            seen.add("q", new Run(report.customer(), tick.scheduledAt(), tick.headers()));
            if (report.customer().equals("slow")) {
                seen.await("go on", 1);
            } else if (report.customer().equals("broken")) {
                throw new DeadLetterException("broken");
            }
        }
    }

    @Test
    void eachTickIsOneMessageOnAnyNumberOfNodes(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        cluster.start(Reports.class);
        Node sender = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));

        sender.queue("q").header("tenant", "acme").schedule("s", OFTEN, new Report("acme"));
        cluster.seen().await("q", 10);
        assertThat(sender.outbox().unschedule("q", "s")).isTrue();
        assertThat(sender.outbox().unschedule("q", "s")).isFalse();
        node.awaitDrained("q");

        List<Run> runs = runs(cluster);
        assertThat(runs).doesNotHaveDuplicates().allSatisfy(run -> {
            assertThat(run.headers()).isEqualTo(Map.of("tenant", "acme"));
            assertThat(Duration.between(runs.get(0).scheduledAt(), run.scheduledAt())
                                    .toNanos()
                            % MOMENT.toNanos())
                    .isZero();
        });
        awaitVisit(node);
        assertThat(runs(cluster)).isEqualTo(runs);
    }

    @Test
    void aTickHasTheOptionsAndWhatInterceptorsAddedAtTheDeclaration(Cluster cluster) {
        AtomicInteger calls = new AtomicInteger();
        SendInterceptor counting = message -> message.header("call", "" + calls.incrementAndGet());
        Node node = cluster.start(counting);
        node.queue("q").priority(Priority.HIGH).orderingKey("Ünï 🔑").ttl(DAY).schedule("a", DAILY, "text");
        node.queue("q").group("g").schedule("b", DAILY, new Report("b"));
        await().until(() -> node.sent("q") == 2);

        MessageDetails keyed = node.find(summary(node, "a").lastRunId());
        assertThat(keyed.priority()).isEqualTo(Priority.HIGH);
        assertThat(keyed.orderingKey()).isEqualTo("Ünï 🔑");
        assertThat(keyed.headers()).isEqualTo(Map.of("call", "1"));
        assertThat(node.find(summary(node, "b").lastRunId()).group()).isEqualTo("g");
        assertThat(cluster.longs("SELECT expires_at - due_at FROM ${t}message WHERE expires_at > 0"))
                .containsExactly(Micros.of(DAY));
        assertThat(calls).hasValue(2);
    }

    @Test
    void bothCallsArePartOfTheCallersTransaction(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        node.queue("q").schedule("kept", DAILY.from(Instant.now().plus(DAY)), new Report("kept"));

        node.transaction().executeWithoutResult(status -> {
            node.queue("q").schedule("undone", DAILY, new Report("undone"));
            assertThat(node.outbox().unschedule("q", "kept")).isTrue();
            status.setRollbackOnly();
        });
        node.transaction().executeWithoutResult(status -> {
            node.queue("q").schedule("brief", DAILY, new Report("brief"));
            assertThat(node.outbox().unschedule("q", "brief")).isTrue();
        });

        assertThat(node.admin().schedules()).extracting(ScheduleSummary::name).containsExactly("kept");
        awaitVisit(node);
        assertThat(node.sent("q")).isZero();
    }

    @Test
    void runsNeitherOverlapNorPileUpEvenIfTheScheduleIsMadeAnew(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        node.queue("q").schedule("s", OFTEN, new Report("slow"));
        cluster.seen().await("q", 1);
        await().until(() -> ticks(node, "skipped") >= 2);
        assertThat(ticks(node, "sent")).isOne();

        node.outbox().unschedule("q", "s");
        awaitVisit(node);
        node.queue("q").schedule("s", Recurrence.fixedDelay(MOMENT), new Report("successor"));
        awaitVisit(node);
        await().untilAsserted(() -> assertThat(node.sent("q")).isOne());

        cluster.seen().add("go on", true);
        cluster.seen().await("q", 3);
    }

    @Test
    void aFixedDelayCountsFromTheEndOfTheRun(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        node.queue("q").schedule("s", Recurrence.fixedDelay(DAY), new Report("slow"));
        cluster.seen().await("q", 1);
        assertThat(summary(node, "s").nextRunAt()).isNull();

        Instant released = Instant.now();
        cluster.seen().add("go on", true);

        Instant next = await().until(() -> summary(node, "s").nextRunAt(), Objects::nonNull);
        assertThat(next).isBetween(released.plus(DAY), Instant.now().plus(DAY));
    }

    @Test
    void noWayOfEndingStopsTheSchedule(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        Recurrence pause = Recurrence.fixedDelay(MOMENT);
        node.queue("q").schedule("rate", OFTEN, new Report("broken"));
        node.queue("q").schedule("delay", pause, new Report("broken"));
        node.queue("expiring").ttl(MOMENT).schedule("s", pause, "tick");
        node.queue("purged").schedule("s", pause, "tick");
        node.outbox().topic("unheard").schedule("s", pause, "tick");

        for (String name : List.of("rate", "delay")) {
            Set<Long> runs = new HashSet<>();
            await().until(() -> runs.add(summary(node, name).lastRunId()) && runs.size() > 3);
        }
        await().until(() -> node.sent("expiring") >= 3 && node.stats("unheard").dead() >= 3);
        await().until(() -> node.admin().purge("purged") > 0 && node.sent("purged") >= 3);
    }

    @Test
    void anOutageIsFollowedByOneCatchUpRun(Cluster cluster) {
        Node before = cluster.start();
        Instant first = Instant.now().plus(Duration.ofHours(12)).truncatedTo(ChronoUnit.SECONDS);
        before.queue("q").schedule("s", DAILY.from(first), new Report("acme"));
        await().until(() -> cluster.rows("schedule_state") == 1);
        before.close();
        pass(cluster, DAY.multipliedBy(3));

        Node node = cluster.start(Reports.class);
        cluster.start(Reports.class);
        await().until(() -> first.equals(summary(node, "s").nextRunAt()));
        node.awaitDrained("q");

        assertThat(runs(cluster)).extracting(Run::scheduledAt).containsExactly(first.minus(DAY.multipliedBy(3)));
    }

    @Test
    void theSameRecurrenceKeepsTheNextRunAndTakesTheNewPayload(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        node.queue("q").schedule("s", DAILY, new Report("old"));
        cluster.seen().await("q", 1);
        node.awaitDrained("q");
        Instant next = summary(node, "s").nextRunAt();

        node.queue("q").schedule("s", Recurrence.fixedRate(Duration.ofHours(24)), new Report("new"));
        awaitVisit(node);
        assertThat(summary(node, "s").nextRunAt()).isEqualTo(next);
        await().untilAsserted(() -> assertThat(node.sent("q")).isOne());

        assertThat(node.admin().runSchedule("q", "s").orElseThrow().duplicate()).isFalse();
        cluster.seen().await("q", 2);
        assertThat(runs(cluster)).extracting(Run::customer).containsExactly("old", "new");
        assertThat(summary(node, "s").nextRunAt()).isEqualTo(next);
    }

    @Test
    void anEditedExpressionCountsFromTheEdit(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        node.queue("q").schedule("s", Recurrence.fixedRate(DAY.multipliedBy(30)), new Report("acme"));
        cluster.seen().await("q", 1);
        node.awaitDrained("q");
        pass(cluster, DAY.multipliedBy(3));

        Recurrence edited =
                Recurrence.cron("0 " + (Instant.now().atZone(ZoneOffset.UTC).getHour() + 12) % 24 + " * * *");
        node.queue("q").schedule("s", edited, new Report("acme"));
        awaitVisit(node);

        await().untilAsserted(() -> assertThat(node.sent("q")).isOne());
        assertThat(edited.firstTick(Instant.now())).contains(summary(node, "s").nextRunAt());
    }

    @Test
    void ticksThatFellDuringAPauseAreNotMissedRuns(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        Instant first = Instant.now().plus(Duration.ofHours(12)).truncatedTo(ChronoUnit.SECONDS);
        node.queue("q").schedule("s", DAILY.from(first), new Report("acme"));
        assertThat(node.admin().pauseSchedule("q", "s")).isTrue();
        awaitVisit(node);
        pass(cluster, DAY.multipliedBy(3));
        node.queue("q").schedule("s", DAILY.from(first), new Report("acme"));
        assertThat(summary(node, "s")).matches(it -> it.paused() && !it.active() && it.nextRunAt() == null);

        assertThat(node.admin().resumeSchedule("q", "s")).isTrue();
        awaitVisit(node);

        assertThat(node.sent("q")).isZero();
        assertThat(summary(node, "s").nextRunAt()).isEqualTo(first);
        assertThat(node.admin().pauseSchedule("q", "unknown")).isFalse();
    }

    @Test
    void nothingIsLeftOfOneThatHasEndedOrWasRemoved(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        Recurrence once = DAILY.until(Instant.now().plus(Duration.ofHours(1)));
        node.queue("q").schedule("once", once, new Report("once"));
        node.queue("q").schedule("removed", DAILY, new Report("removed"));
        cluster.seen().await("q", 2);
        node.awaitDrained("q");
        node.queue("q").schedule("once", once, new Report("once"));
        assertThat(node.admin().removeSchedule("q", "removed")).isTrue();
        awaitVisit(node);
        await().untilAsserted(() -> assertThat(node.sent("q")).isEqualTo(2));
        assertThat(summary(node, "once").active()).isFalse();

        node.outbox().unschedule("probe", "probe");
        await().until(() -> cluster.rows("schedule_note") == 0);
        cluster.update("UPDATE ${t}schedule_rule SET until_at = until_at - ?", Micros.of(DAY));
        pass(cluster, DAY);

        await().until(() -> cluster.rows("schedule_rule") + cluster.rows("schedule_state") == 0);
    }

    record Subscribers(Seen seen) {

        @QueueListener(value = "quick", topic = "t")
        void quick(String tick) {
            seen.add("quick", tick);
        }

        @QueueListener(value = "stuck", topic = "t")
        void stuck(String tick) {
            seen.await("go on", 1);
        }
    }

    @Test
    void aTopicsStuckQueueMissesTicksAlone(Cluster cluster) {
        Node node = cluster.start(Subscribers.class);

        node.outbox().topic("t").schedule("s", OFTEN, "tick");

        cluster.seen().await("quick", 4);
        await().untilAsserted(() -> assertThat(node.sent("stuck")).isOne());
        cluster.seen().add("go on", true);
        await().until(() -> node.sent("stuck") > 1);
    }

    @Test
    void aFixedDelayDoesNotWaitForAQueueThatHasLeftTheTopic(Cluster cluster) {
        Node node = cluster.start(Subscribers.class);
        node.admin().pause("stuck");
        node.outbox().topic("t").schedule("s", Recurrence.fixedDelay(MOMENT), "tick");
        cluster.seen().await("quick", 1);

        node.admin().unsubscribe("t", "stuck");
        node.outbox().topic("t").schedule("s", Recurrence.fixedDelay(MOMENT.multipliedBy(2)), "tick");

        cluster.seen().await("quick", 3);
        await().untilAsserted(() -> assertThat(node.sent("stuck")).isOne());
    }

    static class Isolated {

        private final Seen seen;

        Isolated(Seen seen) {
            this.seen = seen;
        }

        @Transactional(isolation = Isolation.SERIALIZABLE)
        @QueueListener("q")
        public void on(String tick) {
            seen.add("q", tick);
            seen.await("go on", 1);
        }
    }

    @Test
    void aRunEndsWhileSomeoneHoldsItsSchedule(Cluster cluster) {
        Node node = cluster.start(Isolated.class);
        Recurrence pause = Recurrence.fixedDelay(MOMENT);
        node.queue("q").schedule("s", pause, "old");
        cluster.seen().await("q", 1);

        node.transaction(Isolation.REPEATABLE_READ).executeWithoutResult(status -> {
            node.queue("q").schedule("s", pause, "new");
            cluster.seen().add("go on", true);
            await().until(() -> node.handled("q", "acked") == 1);
            inBackground(() -> awaitTick(node)).join();
        });

        assertThat(cluster.seen().await("q", 2)).startsWith("old", "new");
        assertThat(node.handled("q", "retried")).isZero();
    }

    @Test
    void ticksSinceItsSnapshotDoNotFailATransactionThatChangesTheSchedule(Cluster cluster) {
        Node node = cluster.start(Reports.class);
        for (Isolation isolation : List.of(Isolation.REPEATABLE_READ, Isolation.SERIALIZABLE)) {
            node.queue("q").schedule("s", OFTEN, new Report("acme"));

            node.transaction(isolation).executeWithoutResult(status -> {
                node.queue("other").send("takes the snapshot");
                cluster.seen().await("q", cluster.seen().on("q").size() + 3);
                node.queue("q").schedule("s", DAILY, new Report("acme"));
                assertThat(node.outbox().unschedule("q", "s")).isTrue();
            });

            assertThat(node.admin().schedules()).isEmpty();
        }
    }

    @Test
    void moreThanOneSetIsSentOnceAndCanBePagedThrough(Cluster cluster) {
        Node node = cluster.start();
        Node other = cluster.start();
        List<String> names =
                IntStream.range(0, 1100).mapToObj("n%04d"::formatted).toList();
        node.transaction().executeWithoutResult(status -> {
            names.forEach(name -> node.queue("q").schedule(name, DAILY, name));
            Stream.of("a", "z").forEach(queue -> node.queue(queue).schedule("n1099", DAILY, "tick"));
        });

        await().until(() -> node.sent("q") + other.sent("q") >= names.size() && cluster.rows("schedule_note") == 0);
        assertThat(node.stats("q").ready()).isEqualTo(names.size());

        assertThat(pages(node, "q", null, 400))
                .isEqualTo(names.stream().map(name -> "q/" + name).toList());
        assertThat(pages(node, null, null, 367)).hasSize(1102).isSorted().doesNotHaveDuplicates();
        assertThat(pages(node, "q", "n001", 3)).hasSize(10);
        assertThat(pages(node, null, "n1099", 1)).containsExactly("a/n1099", "q/n1099", "z/n1099");
        assertThat(pages(node, null, "n_", 1)).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.admin().schedules(null, null, "?", 1))
                .withMessageContaining("cursor");
    }

    @Test
    void oneThatThisNodeCannotReadHoldsUpNoOther(Cluster cluster) {
        Node node = cluster.start();
        node.queue("q").schedule("s", Recurrence.cron("0 0 29 2 *"), "tick");
        awaitVisit(node);
        cluster.update("UPDATE ${t}schedule_rule SET zone = 'Mars/Olympus'");
        pass(cluster, DAY.multipliedBy(1500));

        awaitVisit(node);

        assertThat(summary(node, "s").zone()).isEqualTo("Mars/Olympus");
        assertThat(node.sent("q")).isZero();
    }

    record Annotated(Seen seen) {

        @QueueListener(value = "rate", fixedRate = "${every:50ms}")
        void rate(Delivery tick) {
            seen.add("rate", tick.scheduledAt());
        }

        @QueueListener(value = "delay", fixedDelay = "PT0.05S")
        void delay(Delivery tick) {
            seen.add("delay", tick.scheduledAt());
        }
    }

    @Test
    void listenersDeclareRatesAndDelaysThatOperatorsCanPause(Cluster cluster) {
        Node node = cluster.start(Annotated.class);
        QueueAdmin admin = cluster.start().admin();
        for (String queue : List.of("rate", "delay")) {
            assertThat(cluster.seen().await(queue, 3)).doesNotContainNull().doesNotHaveDuplicates();

            admin.pauseSchedule(queue, ScheduleSummary.OF_LISTENER);
            node.awaitDrained(queue);
            int runs = cluster.seen().on(queue).size();
            awaitVisit(node);
            assertThat(cluster.seen().on(queue)).hasSize(runs);

            admin.resumeSchedule(queue, ScheduleSummary.OF_LISTENER);
            cluster.seen().await(queue, runs + 1);
        }
    }

    @Test
    void whatCannotWorkIsRefusedByName(Cluster cluster) {
        Node node = cluster.start();
        Destination queue = node.queue("q");
        Map.of(
                        "dedupKey",
                        queue.dedupKey("k"),
                        "debounce",
                        queue.debounce("k", DAY),
                        "delay",
                        queue.delay(DAY),
                        " at",
                        queue.at(Instant.now()))
                .forEach((option, destination) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> destination.schedule("s", DAILY, "tick"))
                        .withMessageContainingAll("schedule", option));
        for (String name : List.of("", ScheduleSummary.OF_LISTENER, "x".repeat(Limits.KEY_LENGTH + 1))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> queue.schedule(name, DAILY, "tick"))
                    .withMessageContaining("schedule's name");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.outbox().unschedule("q", name))
                    .withMessageContaining("schedule's name");
        }
        assertThat(cluster.rows("schedule_rule")).isZero();
    }

    /** Moves the schedules back, as if that much time had passed. */
    static void pass(Cluster cluster, Duration time) {
        long micros = Micros.of(time);
        new TransactionTemplate(new JdbcTransactionManager(cluster.database().dataSource()))
                .executeWithoutResult(status -> {
                    cluster.update("UPDATE ${t}schedule_rule SET changed_at = changed_at - ?", micros);
                    cluster.update("UPDATE ${t}schedule_state SET counts_from = counts_from - ?", micros);
                    cluster.update(
                            "UPDATE ${t}schedule_state SET next_at = next_at - ? WHERE next_at < ?",
                            micros,
                            Long.MAX_VALUE);
                    cluster.update(
                            "UPDATE ${t}schedule_state SET visit_at = visit_at - ? WHERE visit_at < ?",
                            micros,
                            Long.MAX_VALUE);
                });
    }

    /** Returns once the schedulers have looked at all that was due or changed before. */
    private static void awaitVisit(Node node) {
        awaitTick(node);
        awaitTick(node);
    }

    private static boolean awaitTick(Node node) {
        node.queue("probe").schedule("probe", DAILY, "tick");
        await().until(() -> node.admin().purge("probe") == 1);
        return node.outbox().unschedule("probe", "probe");
    }

    private static double ticks(Node node, String outcome) {
        return node
                .bean(MeterRegistry.class)
                .find("txqueue.ticks")
                .tags("queue", "q", "outcome", outcome)
                .functionCounters()
                .stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    private static ScheduleSummary summary(Node node, String name) {
        return node.admin().schedules("q", name, null, 1).schedules().get(0);
    }

    private static List<String> pages(Node node, String queue, String prefix, int limit) {
        List<String> all = new ArrayList<>();
        String cursor = null;
        do {
            SchedulePage page = node.admin().schedules(queue, prefix, cursor, limit);
            page.schedules().forEach(it -> all.add(it.queue() + "/" + it.name()));
            cursor = page.next();
        } while (cursor != null);
        return all;
    }

    private static List<Run> runs(Cluster cluster) {
        return cluster.seen().on("q").stream().map(Run.class::cast).toList();
    }
}
