package dev.txqueue.internal.schedule;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.Recurrence;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import dev.txqueue.internal.store.schedule.ScheduleState;
import dev.txqueue.internal.store.schedule.ScheduleStates;
import dev.txqueue.internal.store.schedule.Schedules;
import dev.txqueue.internal.store.schedule.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Takes the steps of several nodes' schedulers in an order that running nodes meet only by chance. */
@OnEveryDatabase
class SchedulerRacesTest {

    private static final Recurrence DAILY = Recurrence.fixedRate(Duration.ofDays(1));
    private static final ListenerSchedules NO_LISTENERS = new ListenerSchedules("other", Map.of(), Set.of(), Set.of());
    private static final ListenerSchedules DAILY_LISTENER =
            new ListenerSchedules("shop", Map.of("q", Timing.of(DAILY)), Set.of(), Set.of("q"));

    static class TwiceDaily {

        @QueueListener(value = "q", fixedRate = "12h")
        void on() {}
    }

    @Test
    void aNodeThatStopsLeavesTheOthersOfItsVersionTimeToKeepTheirTiming(Cluster cluster) {
        Node old = withoutScheduler(cluster);
        assertThat(declare(old, true)).isTrue();
        Node upgraded = cluster.start(TwiceDaily.class);
        await().until(() -> upgraded.sent("q") == 1);
        upgraded.close();

        assertThat(declare(old, false)).as("before the others have confirmed").isFalse();

        pass(cluster, Duration.ofSeconds(80));
        assertThat(declare(old, false)).as("once none has").isTrue();
    }

    @Test
    void aNodeWithoutTheListenerDoesNotPutOffTheCatchUpRunOfOneThatHasJustStarted(Cluster cluster) {
        Node node = withoutScheduler(cluster);
        declare(node, true);
        cluster.update("UPDATE ${t}schedule_rule SET changed_at = changed_at - ?", Micros.of(Duration.ofDays(3)));

        visit(node, Ticker.Pass.START, NO_LISTENERS);
        assertThat(node.sent("q")).isZero();
        visit(node, Ticker.Pass.START, DAILY_LISTENER);

        assertThat(node.sent("q")).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLastingBacklogDoesNotStarveAScheduleThatWasOnceLocked(boolean ofNotes, Cluster cluster) {
        Node node = withoutScheduler(cluster);
        node.queue("q").schedule("s", DAILY, "tick");
        long starved = cluster.longs("SELECT id FROM ${t}schedule_rule").get(0);
        // What is left of schedules that have gone fills a set as well as any.
        Runnable refill = () -> node.bean(Store.class)
                .side()
                .change(session ->
                        LongStream.rangeClosed(1, 1000).forEach(n -> addWork(session, starved + n, ofNotes, 2)));
        if (!ofNotes) {
            cluster.update("DELETE FROM ${t}schedule_note");
            node.bean(Store.class).side().change(session -> addWork(session, starved, false, 1));
        }
        refill.run();
        Ticker.Pass pass = node.bean(Store.class).side().transact(holder -> {
            Schedules.lock(holder, "q", "s");
            return visit(node, Ticker.Pass.START, NO_LISTENERS);
        });
        assertThat(pass.metLock()).isTrue();

        for (int sets = 0; sets < 2; sets++) {
            refill.run();
            pass = visit(node, pass, NO_LISTENERS);
            assertThat(pass.hasMore()).isTrue();
        }

        assertThat(node.sent("q")).isOne();
    }

    private static void addWork(Session session, long schedule, boolean asNote, long visitAt) {
        if (asNote) {
            ScheduleNotes.changed(session, schedule);
        } else {
            ScheduleStates.save(session, schedule, new ScheduleState(-1, visitAt, visitAt, false, 0, List.of()));
        }
    }

    private static Node withoutScheduler(Cluster cluster) {
        return cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
    }

    private static boolean declare(Node node, boolean starting) {
        return node.bean(Store.class)
                .side()
                .transact(session -> DAILY_LISTENER.declare(session, "q", Timing.of(DAILY), starting));
    }

    private static Ticker.Pass visit(Node node, Ticker.Pass from, ListenerSchedules listeners) {
        return node.bean(Store.class)
                .side()
                .transact(session -> node.bean(Ticker.class).visit(session, from, listeners, listeners::mayTick));
    }

    private static void pass(Cluster cluster, Duration time) {
        cluster.update("UPDATE ${t}schedule_rule SET declared_at = declared_at - ?", Micros.of(time));
    }
}
