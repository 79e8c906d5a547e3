package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class CronTest {

    private static final String EVERY_SECOND = "* * * * * *";
    private static final String YEARLY = "0 0 0 1 7 *";

    @Test
    void eachTickRunsOnceAcrossNodes(Cluster cluster) {
        Node first = start(cluster, EVERY_SECOND);
        start(cluster, EVERY_SECOND);

        assertThat(cluster.seen().await("q", ticks(cluster) + 3))
                .as("the scheduled times")
                .extracting(id -> first.find((Long) id).payload())
                .doesNotHaveDuplicates();
    }

    @Test
    void threeDaysDownGiveOneCatchUpRun(Cluster cluster) {
        // Every minute of an hour that is half a day away, so that no other tick falls into the test.
        int hour = (Instant.now().atZone(ZoneId.of("UTC")).getHour() + 12) % 24;
        String cron = "0 * " + hour + " * * *";
        Node before = start(cluster, cron);
        await().until(() -> cluster.rows("schedule_state") == 1);
        before.close();
        ScheduleTest.pass(cluster, Duration.ofDays(3));

        start(cluster, cron);
        start(cluster, cron);
        awaitSteady().until(() -> ticks(cluster) == 1);
    }

    @Test
    void aChangedExpressionAppliesWhileOldNodesStillRun(Cluster cluster) {
        Node old = start(cluster, YEARLY);
        await().until(() -> cluster.rows("schedule_state") == 1);

        Node often = start(cluster, EVERY_SECOND);
        cluster.seen().await("q", 1);

        old.close();
        start(cluster, YEARLY);
        awaitNoMoreTicks(often);
    }

    @Test
    void runsDoNotPileUpBehindOneThatOutlastsItsPeriod(Cluster cluster) {
        Node node = cluster.start(Outlasting.class);
        cluster.seen().await("q", 1);
        awaitNoMoreTicks(node);
        await().untilAsserted(() -> assertThat(node.sent("q")).isEqualTo(1));

        cluster.seen().add("go on", true);
        cluster.seen().await("q", 2);
    }

    @Test
    void aScheduleFiresOnlyWhileALiveNodeDeclaresIt(Cluster cluster) {
        Node old = start(cluster, EVERY_SECOND);
        Node upgraded = start(cluster, "-");
        cluster.seen().await("q", 1);
        old.close();
        upgraded.awaitDrained("q");
        int fired = ticks(cluster);
        await().during(Duration.ofMillis(1500)).until(() -> ticks(cluster) == fired);

        start(cluster, EVERY_SECOND);
        cluster.seen().await("q", fired + 1);
    }

    private static Node start(Cluster cluster, String cron) {
        return cluster.start(cluster.application()
                .beans(Job.class)
                .settings("cron=" + cron, "txqueue.defaults.history-retention=1h"));
    }

    private static int ticks(Cluster cluster) {
        return cluster.seen().on("q").size();
    }

    private static void awaitNoMoreTicks(Node sender) {
        AtomicLong sent = new AtomicLong(-1);
        await().during(Duration.ofMillis(1500)).until(() -> sent.getAndSet(sender.sent("q")) == sent.get());
    }

    record Job(Seen seen) {
        @QueueListener(value = "q", cron = "${cron}")
        void on(Delivery tick) {
            seen.add("q", tick.id());
        }
    }

    record Outlasting(Seen seen) {
        @QueueListener(value = "q", cron = EVERY_SECOND)
        void on(Delivery tick) {
            seen.add("q", tick.id());
            seen.await("go on", 1);
        }
    }
}
