package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Destination;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueStats;
import dev.txqueue.TimeToLive;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Delays and times to live. */
@OnEveryDatabase(
        beans = TimeTest.Listeners.class,
        settings = {"txqueue.defaults.history-retention=1h", "txqueue.queues.retried.retry.initial-delay=1h"})
class TimeTest {

    @Test
    void aMessageRunsOnlyWhenItIsDue(Node node) {
        Destination queue = node.queue("due");
        Instant launch = Instant.parse("2999-01-02T03:04:05.678901Z");
        long atLaunch = queue.at(launch).send("at launch").id();
        long later = queue.delay(Duration.ofHours(1)).send("later").id();
        long soon = queue.delay(Duration.ofMillis(300)).send("soon").id();
        queue.at(Instant.now().plusMillis(300)).send("at a near time");
        queue.at(Instant.EPOCH).send("overdue");

        await().until(() -> node.find(soon).state() == MessageState.DONE);
        assertThat(node.seen().await("due", 3)).containsExactlyInAnyOrder("soon", "at a near time", "overdue");
        assertThat(node.find(soon).deliveries().get(0).endedAt())
                .isAfterOrEqualTo(node.find(soon).enqueuedAt().plusMillis(300));
        assertThat(node.find(atLaunch).dueAt()).isEqualTo(launch);
        assertThat(node.find(later).dueAt())
                .isEqualTo(node.find(later).enqueuedAt().plus(Duration.ofHours(1)));
        assertThat(node.stats("due").scheduled()).isEqualTo(2);
    }

    @Test
    void aTtlCountsFromTheDueTimeAndOverridesThatOfTheType(Node node) {
        Destination delayed = node.queue("ttls").delay(Duration.ofHours(1));
        MessageDetails byType = node.find(delayed.send(new Tick()).id());
        MessageDetails bySend =
                node.find(delayed.ttl(Duration.ofDays(1)).send(new Tick()).id());

        assertThat(byType.expiresAt()).isEqualTo(byType.dueAt().plusMillis(50));
        assertThat(bySend.expiresAt()).isEqualTo(bySend.dueAt().plus(Duration.ofDays(1)));
    }

    @Test
    void staleMessagesAreDroppedAndCountedWithNoListener(Node node) {
        Destination queue = node.queue("stale");
        queue.sendAll(List.of(new Tick(), "has no ttl", new Tick()));
        queue.orderingKey("k").ttl(Duration.ofMillis(50)).send("keyed");
        queue.at(Instant.EPOCH).ttl(Duration.ofDays(1)).send("stale when sent");

        await().until(() -> node.handled("stale", "expired") == 4);
        assertThat(node.stats("stale"))
                .extracting(QueueStats::ready, QueueStats::blocked, QueueStats::dead)
                .containsExactly(1L, 0L, 0L);
    }

    @Test
    void aRetryDoesNotOutliveTheTtlNorHoldItsKeyBeyondIt(Node node) {
        Destination key = node.queue("retried").orderingKey("k");
        // On a slow machine a message may expire before its first attempt.
        await().until(() -> {
            key.ttl(Duration.ofSeconds(1)).send("failing");
            key.send("next");
            node.awaitDrained("retried");
            return node.seen().on("retried").contains("failing");
        });
        assertThat(node.seen().on("retried")).containsOnlyOnce("failing").endsWith("failing", "next");
        assertThat(node.stats("retried").dead()).isZero();
        await().until(() -> node.handled("retried", "expired") == node.sent("retried") / 2);
    }

    @Test
    void aMessageThatExpiresInABufferDoesNotStart(Cluster cluster) {
        var listener = new Recorder((payload, delivery) -> {
            if (payload.equals("slow")) {
                Thread.sleep(150);
            }
        });
        Node node = cluster.start(listener, "concurrency=1");
        Destination queue = node.queue("q");
        // Quick deliveries teach the node to lease ahead.
        queue.sendAll(Collections.nCopies(200, "quick"));
        node.awaitDrained("q");

        node.transaction().executeWithoutResult(status -> {
            // In this order, no cursor can have passed "slow" and still reach "stale".
            queue.ttl(Duration.ofMillis(100)).send("stale");
            queue.priority(Priority.HIGH).send("slow");
        });
        node.awaitDrained("q");
        assertThat(listener.seen).contains("slow").doesNotContain("stale");
        await().until(() -> node.handled("q", "expired") == 1);
    }

    @Test
    void aMessageThatExpiredWhileNoWorkerRanDoesNotStart(Cluster cluster) {
        Node sender = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
        long stale = sender.queue("q").send(new Tick()).id();
        sender.queue("q").send("fresh");
        Instant expiry = sender.find(stale).expiresAt();
        await().until(() ->
                sender.find(sender.queue("clock").send("now").id()).enqueuedAt().isAfter(expiry));

        var listener = new Recorder();
        Node worker = cluster.start(listener);
        worker.awaitDrained("q");
        assertThat(listener.seen).containsExactly("fresh");
        await().until(() -> worker.handled("q", "expired") == 1);
    }

    @Test
    void aBacklogOfStaleMessagesGoesWholeAndLetsTheFreshOnesRun(Cluster cluster) {
        Node sender = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
        Destination stale =
                sender.queue("q").at(Instant.now().minus(Duration.ofDays(1))).ttl(Duration.ofHours(1));
        sender.queue("q").send("first");
        stale.sendAll(Collections.nCopies(1100, "stale"));
        sender.queue("q").send("last");

        var listener = new Recorder();
        Node worker = cluster.start(listener);
        worker.awaitDrained("q");
        assertThat(listener.seen).containsExactlyInAnyOrder("first", "last");
        await().until(() -> worker.handled("q", "expired") == 1100);
    }

    @TimeToLive("50ms")
    record Tick() {}

    record Listeners(Seen seen) {
        @QueueListener("due")
        void due(String payload) {
            seen.add("due", payload);
        }

        @QueueListener("retried")
        void retried(String payload) {
            seen.add("retried", payload);
            if (payload.equals("failing")) {
                throw new IllegalStateException("failure");
            }
        }
    }
}
