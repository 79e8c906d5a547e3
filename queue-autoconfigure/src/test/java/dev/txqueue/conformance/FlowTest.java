package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.MessageDetails;
import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.RetryLaterException;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

/** Priorities, groups, pauses and the limits that count across nodes. */
@OnEveryDatabase(
        beans = FlowTest.Listeners.class,
        settings = {
            "txqueue.queues.priorities.cluster-concurrency=1",
            "txqueue.queues.groups.group-concurrency=2",
            "txqueue.queues.yielding.group-concurrency=1",
            "txqueue.queues.limited.concurrency=2",
            "txqueue.queues.limited.cluster-concurrency=3",
            "txqueue.queues.hourly.rate-limit=1/h",
            "txqueue.queues.metered.rate-limit=10/s",
            "txqueue.queues.metered.history-retention=1h"
        })
class FlowTest {

    @Test
    void aQueuePausedOnEveryNodeResumesInPriorityOrder(Node first, Node second) {
        first.admin().pause("priorities");
        Destination queue = second.queue("priorities");
        queue.priority(Priority.LOW).send("low");
        queue.sendAll(List.of("normal 1", "normal 2"));
        queue.priority(Priority.HIGH).send("high");
        awaitOnly(first, "priorities", 0);

        second.admin().resume("priorities");
        assertThat(first.seen().await("priorities", 4)).containsExactly("high", "normal 1", "normal 2", "low");
    }

    @Test
    void aPauseForADurationEndsByItself(Node first, Node second) {
        first.admin().pause("paused", Duration.ofHours(1));
        second.queue("paused").send("a");
        awaitOnly(first, "paused", 0);

        first.admin().pause("paused", Duration.ofMillis(300));
        assertThat(first.seen().await("paused", 1)).containsExactly("a");
    }

    @Test
    void aFullGroupDoesNotHoldBackAnother(Node first, Node second) {
        first.queue("groups").group("a").sendAll(List.of("a", "a", "a", "a"));
        second.queue("groups").group("b").send("b");
        assertThat(awaitOnly(first, "groups", 3)).containsExactlyInAnyOrder("a", "a", "b");

        first.seen().add("open groups", true);
        first.awaitDrained("groups");
        assertThat(first.seen().on("groups")).hasSize(5);
    }

    /** On one node, since a second could get through any number while the first is slow to start what it has leased. */
    @Test
    void oneTenantsBacklogDoesNotStarveTheOthers(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener, "group-concurrency=4", "concurrency=1");
        node.admin().pause("q");
        node.queue("q").group("large").sendAll(Collections.nCopies(5_000, "large"));
        node.queue("q").group("small").sendAll(Collections.nCopies(10, "small"));
        node.queue("q").send("no group");
        node.admin().resume("q");

        List<String> order = await().until(
                        () -> List.copyOf(listener.seen),
                        seen -> Collections.frequency(seen, "small") == 10 && seen.contains("no group"));
        assertThat(order.indexOf("no group")).isLessThan(500);
        assertThat(order.lastIndexOf("small")).isLessThan(500);
    }

    @Test
    void eachOfManyGroupsFillsItsPlacesWithItsMostUrgentThatAreDue(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.group-concurrency=2"));
        List<String> groups = IntStream.range(0, 120).mapToObj(i -> "g" + i).toList();
        Destination queue = node.queue("q");
        Stream.of(
                        queue.priority(Priority.LOW),
                        queue.priority(Priority.LOW),
                        queue.priority(Priority.HIGH).delay(Duration.ofHours(1)),
                        queue)
                .forEach(destination -> destination.sendAll(groups, Destination::group));

        List<Lease> leased = node.bean(QueueReceiver.class).receive("q", 1000, Duration.ofHours(1));

        assertThat(leased.stream().map(lease -> node.find(lease.id())))
                .extracting(MessageDetails::group, MessageDetails::priority)
                .containsExactlyInAnyOrderElementsOf(groups.stream()
                        .flatMap(group -> Stream.of(tuple(group, Priority.NORMAL), tuple(group, Priority.LOW)))
                        .toList());
    }

    @Test
    void aMessageThatWaitsGivesUpItsPlaceInItsGroup(Node node) {
        Destination group = node.queue("yielding").group("a");
        group.delay(Duration.ofHours(1)).send("delayed");
        group.sendAll(List.of("retry later", "next"));
        assertThat(awaitOnly(node, "yielding", 2)).containsExactlyInAnyOrder("retry later", "next");
    }

    @Test
    void clusterConcurrencySpansNodes(Node first, Node second) {
        second.queue("limited").sendAll(List.of("a", "b", "c", "d", "e"));
        awaitOnly(first, "limited", 3);

        first.seen().add("open limited", true);
        first.awaitDrained("limited");
        assertThat(first.seen().on("limited")).containsExactlyInAnyOrder("a", "b", "c", "d", "e");
    }

    @Test
    void aRateLimitSpansNodes(Node first, Node second) {
        first.queue("hourly").sendAll(List.of("a", "b"));
        second.queue("hourly").send("c");
        awaitOnly(first, "hourly", 1);
        // Without notifications, the second node may hear of its own message first, and not hear of a hand-back.
        if (first.handled("hourly", "released") + second.handled("hourly", "released") == 0) {
            assertThat(first.seen().on("hourly")).isSubsetOf("a", "c");
        }
    }

    @Test
    void aRaisedRateLimitDoesNotWaitOutTheOldOne(Cluster cluster) {
        try (Node slow = cluster.start(new Recorder(), "rate-limit=1/d")) {
            slow.queue("q").sendAll(List.of("a", "b"));
            await().until(() -> slow.handled("q", "acked") == 1);
        }
        var listener = new Recorder();
        cluster.start(listener, "rate-limit=100/s").awaitDrained("q");
        assertThat(listener.seen).contains("b");
    }

    @Test
    void aRateLimitRefills(Node first, Node second) {
        List<SendResult> sent = second.queue("metered").sendAll(Collections.nCopies(8, "a"));
        first.awaitDrained("metered");

        List<MessageDetails> done = sent.stream().map(it -> first.find(it.id())).toList();
        Instant lastEnd = Collections.max(
                done.stream().map(it -> it.deliveries().get(0).endedAt()).toList());
        // A lower bound by the database's clock, which a slow machine cannot break.
        assertThat(Duration.between(done.get(0).enqueuedAt(), lastEnd)).isGreaterThan(Duration.ofMillis(600));
    }

    @Test
    void whatAFastRateLeasedAheadOfAStalledHandlerGoesBack(Cluster cluster) {
        var listener = new Stalling(ConcurrentHashMap.newKeySet(), new CountDownLatch(1));
        Node node = cluster.start(listener, "rate-limit=100000/s", "concurrency=1");
        node.queue("q").sendAll(IntStream.range(0, 2 * Stalling.AFTER).boxed().toList());
        await().until(() ->
                listener.seen().size() == Stalling.AFTER && node.stats("q").running() == 1);

        listener.open().countDown();
        node.awaitDrained("q");
        assertThat(listener.seen()).hasSize(2 * Stalling.AFTER);
        assertThat(node.handled("q", "retried")).isZero();
    }

    record Stalling(Set<Integer> seen, CountDownLatch open) {
        static final int AFTER = 200;

        @QueueListener("q")
        void on(Integer number) throws InterruptedException {
            Assert.state(seen.add(number), "It came twice");
            if (seen.size() == AFTER) {
                open.await();
            }
        }
    }

    private static List<Object> awaitOnly(Node node, String queue, int count) {
        return awaitSteady().until(() -> node.seen().on(queue), seen -> seen.size() == count);
    }

    record Listeners(Seen seen) {
        @QueueListener("priorities")
        void priorities(String payload) {
            seen.add("priorities", payload);
        }

        @QueueListener("paused")
        void paused(String payload) {
            seen.add("paused", payload);
        }

        @QueueListener("groups")
        void groups(String payload) {
            seen.add("groups", payload);
            seen.await("open groups", 1);
        }

        @QueueListener("yielding")
        void yielding(String payload) {
            seen.add("yielding", payload);
            if (payload.equals("retry later")) {
                throw new RetryLaterException(Duration.ofHours(1));
            }
        }

        @QueueListener("limited")
        void limited(String payload) {
            seen.add("limited", payload);
            seen.await("open limited", 1);
        }

        @QueueListener("hourly")
        void hourly(String payload) {
            seen.add("hourly", payload);
        }

        @QueueListener("metered")
        void metered(String payload) {}
    }
}
