package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Lease;
import dev.txqueue.LimitedGroup;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class GroupLimitsTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void anExhaustedGroupBlocksNoFreshOneOnAnyNode(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener, "group-rate-limit=1/h");
        cluster.start(listener, "group-rate-limit=1/h");
        node.queue("q").group("acme").sendAll(Collections.nCopies(50, "acme"));
        listener.awaitSeen(1);

        node.queue("q").group("fresh").sendAll(List.of("fresh", "fresh"));
        node.queue("q").sendAll(List.of("no group", "no group"));

        assertThat(listener.awaitOnly(4)).containsExactlyInAnyOrder("acme", "fresh", "no group", "no group");
        assertThat(node.admin().limitedGroups("q", null, 10))
                .allMatch(it -> !it.paused() && it.nextPermitAt() != null)
                .map(LimitedGroup::group)
                .containsExactly("acme", "fresh");
        assertThat(node.admin().limitedGroups("q", "acme", 10)).hasSize(1);
    }

    @Test
    void permitsThatWentUnusedDuringAPauseDoNotPileUp(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener, "group-rate-limit=1/h");
        node.admin().pause("q");
        for (int i = 0; i < 3; i++) {
            node.queue("q").group("acme").send("a");
            await().until(() -> cluster.rows("nudge") == 0);
        }

        node.admin().resume("q");

        listener.awaitOnly(1);
    }

    @Test
    void aGroupGoesOnAsItsPermitsComeBack(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener, "group-rate-limit=20/s");
        long start = System.nanoTime();

        node.queue("q").group("acme").sendAll(Collections.nCopies(11, "a"));

        listener.awaitSeen(11);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(480));
    }

    @Test
    void aRaisedRateReachesAGroupThatWaitsForAPermit(Cluster cluster) {
        var listener = new Recorder();
        try (Node slow = cluster.start(listener, "group-rate-limit=1/d")) {
            slow.queue("q").group("acme").sendAll(List.of("a", "b"));
            await().until(() -> slow.handled("q", "acked") == 1);
            // Only nudges for tomorrow's permit are left: one for each lease, and a hand-back makes that two.
            String waits = "SELECT n.due_at - m.enqueued_at FROM ${t}nudge n, ${t}message m";
            await().untilAsserted(() ->
                    assertThat(cluster.longs(waits)).isNotEmpty().allMatch(micros -> micros > HOUR.toNanos() / 1000));
        }

        cluster.start(listener, "group-rate-limit=10/s");

        assertThat(listener.awaitSeen(2)).containsExactly("a", "b");
    }

    @Test
    void aMessageThatComesBackKeepsItsPlaceInItsGroup(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.group-concurrency=1"));
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.queue("q").group("acme").sendAll(List.of("first", "second"));
        receiver.receive("q", 1, HOUR);

        cluster.update("UPDATE ${t}lease SET expires_at = leased_at");

        assertThat(await().until(() -> receiver.receive("q", 1, HOUR), leases -> !leases.isEmpty()))
                .map(lease -> lease.payload(String.class))
                .containsExactly("first");
    }

    @Test
    void aPausedGroupIsHeldBackAloneUntilItIsResumed(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        node.admin().pause("q");
        node.queue("q").group("acme").send("had its turn");
        await().until(() -> node.stats("q").ready() == 1);

        node.admin().pauseGroup("q", "acme");
        node.admin().resume("q");
        node.queue("q").group("acme").send("sent meanwhile");
        node.queue("q").group("other").send("other");

        assertThat(listener.awaitOnly(1)).containsExactly("other");
        assertThat(node.admin().limitedGroups("q", null, 10))
                .containsExactly(new LimitedGroup("q", "acme", true, null, null));
        node.admin().resumeGroup("q", "acme");
        assertThat(listener.awaitOnly(3)).contains("had its turn", "sent meanwhile");
        assertThat(node.admin().limitedGroups("q", null, 10)).isEmpty();
    }

    @Test
    void aRetryWaitsForItsGroupsPause(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.retry.initial-delay=0s"));
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.queue("q").group("acme").send("a");
        Lease lease = receiver.receive("q", 1, HOUR).get(0);

        node.admin().pauseGroup("q", "acme", HOUR);
        lease.nack();

        assertThat(receiver.receive("q", 1, HOUR)).isEmpty();
    }

    @Test
    void aPauseForAWhileEndsByItselfAndLeavesNoRow(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        node.admin().pauseGroup("q", "acme", HOUR);
        node.queue("q").group("acme").send("a");

        node.admin().pauseGroup("q", "acme", Duration.ofMillis(200));

        listener.awaitSeen(1);
        cluster.start();
        await().until(() -> cluster.rows("queue_group") == 0);
    }
}
