package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Recurrence;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.internal.jdbc.Micros;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class SwitchedOffScheduleTest {

    /** Half a day away, so that no tick falls into a test. */
    private static final String DAILY =
            "0 0 " + (Instant.now().atZone(ZoneOffset.UTC).getHour() + 12) % 24 + " * * *";

    @Test
    void oneThatWasSetToADashWaitsForItsNextTick(Cluster cluster) {
        assertThat(runsAfterATickFellWhile(cluster, job(cluster, "-"))).isZero();
    }

    @Test
    void oneThatWasRemovedWaitsForItsNextTick(Cluster cluster) {
        assertThat(runsAfterATickFellWhile(cluster, cluster.application())).isZero();
    }

    @Test
    void oneWhoseApplicationWasDownCatchesUpThoughAnotherRan(Cluster cluster) {
        assertThat(runsAfterATickFellWhile(cluster, cluster.application().settings("spring.application.name=other")))
                .isOne();
    }

    @Test
    void oneWhoseQueueWasOnlyDisabledCatchesUp(Cluster cluster) {
        assertThat(runsAfterATickFellWhile(cluster, job(cluster, DAILY).settings("txqueue.queues.q.enabled=false")))
                .isOne();
    }

    private static long runsAfterATickFellWhile(Cluster cluster, Application meanwhile) {
        Node before = cluster.start(job(cluster, DAILY));
        await().until(() -> cluster.rows("schedule_state") == 1);
        before.close();

        Node between = cluster.start(meanwhile);
        // Its scheduler has started once it has sent a tick.
        between.queue("probe").schedule("probe", Recurrence.fixedRate(Duration.ofDays(100)), "tick");
        await().until(() -> between.sent("probe") == 1);
        between.close();
        ScheduleTest.pass(cluster, Duration.ofDays(3));

        Node after = cluster.start(job(cluster, DAILY));
        await().until(() ->
                cluster.longs("SELECT min(next_at) FROM ${t}schedule_state").get(0) > Micros.of(Instant.now()));
        after.awaitDrained("q");
        return cluster.seen().on("q").size();
    }

    private static Application job(Cluster cluster, String cron) {
        return cluster.application().beans(CronTest.Job.class).settings("cron=" + cron);
    }
}
