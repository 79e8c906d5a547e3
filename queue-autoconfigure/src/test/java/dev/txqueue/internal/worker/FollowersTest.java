package dev.txqueue.internal.worker;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.HandLeases;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Messages of a group that are leased ahead of a place in it. */
@OnEveryDatabase
class FollowersTest {

    private final Tenants listener = new Tenants();

    @Test
    void onlyWhatIsDueInTheHeadsGroupAndPriorityFollows(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.group-concurrency=1"));
        Destination acme = node.queue("q").group("acme");
        node.admin().pauseGroup("q", "globex");
        node.queue("q").group("globex").send("paused");
        acme.delay(Duration.ofHours(1)).send("later");
        acme.priority(Priority.LOW).send("low");
        List<Long> due = acme.sendAll(List.of("a", "b", "c")).stream()
                .map(SendResult::id)
                .toList();

        Leasing.Grant grant = lease(node, 50, Long.MAX_VALUE);

        assertThat(grant.messages()).map(StoredMessage::id).isEqualTo(due.subList(0, 1));
        assertThat(grant.followers()).map(StoredMessage::id).isEqualTo(due.subList(1, 3));
        assertThat(node.stats("q").running())
                .as("all are found through the lease")
                .isEqualTo(3);
        acme.send("no place");
        assertThat(lease(node, 50, Long.MAX_VALUE).all()).isEmpty();
    }

    @Test
    void followersKeepToTheLeasesCountAndBytes(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.group-concurrency=1"));
        List<String> backlog = Collections.nCopies(20, "x".repeat(998));

        node.queue("q").group("acme").sendAll(backlog);
        assertThat(lease(node, 3, Long.MAX_VALUE).followers()).hasSize(3);
        node.queue("q").group("globex").sendAll(backlog);
        assertThat(lease(node, 50, 5_500).followers()).hasSize(4);
    }

    @Test
    void readyMessagesFollowBeforeBlockedOnesAndASuspectNever(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.group-concurrency=3"));
        List<Long> ids = node.queue("q").group("acme").sendAll(Collections.nCopies(7, "a")).stream()
                .map(SendResult::id)
                .toList();
        cluster.update("UPDATE ${t}message SET crashes = 2, tier = 3 WHERE id = " + ids.get(3));
        HandLeases leases = new HandLeases(node);

        Leasing.Grant grant = leases.lease(leases.request(4, Long.MAX_VALUE).withFollowers(3));

        assertThat(grant.messages()).map(StoredMessage::id).containsExactly(ids.get(0));
        assertThat(grant.followers())
                .map(StoredMessage::id)
                .containsExactlyInAnyOrder(ids.get(1), ids.get(2), ids.get(4));
    }

    @Test
    void noneFollowWhileANodeOfTheFirstReleaseRuns(Cluster cluster) {
        Node node = cluster.start();
        cluster.update("INSERT INTO ${t}node (name, started_at, seen_at, queues) VALUES ('old', 0, 9e15, '')");
        node.queue("q").group("acme").sendAll(Collections.nCopies(20, "a"));

        assertThat(lease(node, 50, Long.MAX_VALUE).all()).hasSize(8);
    }

    @Test
    void noMoreOfAGroupRunAtOnceThanItsLimitOnAnyNode(Cluster cluster) {
        Node node = cluster.start(listener, "group-concurrency=2");
        cluster.start(listener, "group-concurrency=2");

        int sent = sendUntilFollowersHaveRun(cluster, node, "acme", "globex");

        assertThat(listener.mostAtOnce).hasValueBetween(1, 2);
        assertThat(listener.handled).hasSize(sent);
        assertThat(listener.repeats).hasValue(0);
    }

    @Test
    void theFollowersOfASlowMessageGoBackWithNoAttemptSpent(Cluster cluster) {
        Node node = cluster.start(listener, "group-concurrency=1");
        int sent = sendUntilFollowersHaveRun(cluster, node, "acme");

        node.queue("q")
                .group("acme")
                .sendAll(Stream.of(
                                Collections.nCopies(300, "acme"),
                                List.of(Tenants.SLOW),
                                Collections.nCopies(300, "acme"))
                        .flatMap(List::stream)
                        .toList());
        await().until(() -> listener.handled.size() == sent + 301);
        awaitSteady().until(() -> node.stats("q").running() == 1);
        assertThat(listener.handled).hasSize(sent + 301);
        listener.gate.countDown();

        node.awaitDrained("q");
        assertThat(listener.handled).hasSize(sent + 601);
        assertThat(listener.repeats).hasValue(0);
    }

    /** A node asks for followers only once it has measured its listener as quick. Returns how many it sent. */
    private static int sendUntilFollowersHaveRun(Cluster cluster, Node node, String... groups) {
        AtomicInteger sent = new AtomicInteger();
        LongAccumulator largestLease = new LongAccumulator(Math::max, 0);
        await().until(() -> {
            for (String group : groups) {
                sent.addAndGet(node.queue("q")
                        .group(group)
                        .sendAll(Collections.nCopies(1000, group))
                        .size());
            }
            await().until(() -> {
                cluster.longs("SELECT count(*) FROM ${t}message WHERE state = 1 GROUP BY lease_token")
                        .forEach(largestLease::accumulate);
                return cluster.rows("message") == 0;
            });
            return largestLease.get() > 20;
        });
        return sent.get();
    }

    private static Leasing.Grant lease(Node node, int followers, long maxBytes) {
        HandLeases leases = new HandLeases(node);
        return leases.lease(leases.request(100, maxBytes).withFollowers(followers));
    }

    /** Each payload is its group's name. */
    static final class Tenants {

        static final String SLOW = "slow";

        final Set<Long> handled = ConcurrentHashMap.newKeySet();
        final AtomicInteger repeats = new AtomicInteger();

        final AtomicInteger mostAtOnce = new AtomicInteger();
        final CountDownLatch gate = new CountDownLatch(1);
        private final Map<String, AtomicInteger> running = new ConcurrentHashMap<>();

        @QueueListener("q")
        void on(String group, Delivery delivery) throws InterruptedException {
            AtomicInteger ofGroup = running.computeIfAbsent(group, unused -> new AtomicInteger());
            mostAtOnce.accumulateAndGet(ofGroup.incrementAndGet(), Math::max);
            if (!handled.add(delivery.id()) || delivery.attempt() > 1) {
                repeats.incrementAndGet();
            }

            if (group.equals(SLOW)) {
                gate.await();
            } else if (delivery.id() % 100 == 0) {
                LockSupport.parkNanos(1);
            }
            ofGroup.decrementAndGet();
        }
    }
}
