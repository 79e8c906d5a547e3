package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.AtMostOnce;
import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Destination;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.annotation.Isolation;

/** Guarantee 14. */
@OnEveryDatabase
class DebounceTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void onlyTheLatestOfEachKeyRunsOnceItIsQuiet(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        List<Long> ids = Stream.of("a1", "b1", "a2", "a3")
                .map(payload -> node.queue("q")
                        .debounce(payload.substring(0, 1), HOUR)
                        .send(payload)
                        .id())
                .toList();

        await().until(() -> node.handled("q", "replaced") == 2);
        assertThat(node.stats("q").scheduled()).isEqualTo(2);
        MessageDetails latest = node.find(ids.get(3));
        assertThat(latest.dueAt()).isEqualTo(latest.enqueuedAt().plus(HOUR));
        assertThat(listener.seen).isEmpty();

        node.queue("q").debounce("a", Duration.ofMillis(50), HOUR).send("a4");
        assertThat(listener.awaitOnly(1)).containsExactly("a4");
    }

    @Test
    void aKeyThatIsNeverQuietRunsAfterTheLongestWait(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        Destination product = node.queue("q").debounce("k", HOUR);
        long first = product.send("first").id();
        Instant firstSentAt = node.find(first).enqueuedAt();
        node.transaction()
                .executeWithoutResult(
                        open -> product.debounce("k", HOUR.multipliedBy(20)).send("second"));
        long third = product.debounce("k", HOUR.multipliedBy(30)).send("third").id();

        await().until(() -> node.handled("q", "replaced") == 2);
        assertThat(node.find(third).dueAt()).isEqualTo(firstSentAt.plus(HOUR.multipliedBy(10)));
    }

    @Test
    void aBacklogIsMergedBeforeAnyOfItRuns(Cluster cluster) {
        cluster.start()
                .queue("q")
                .debounce("k", Duration.ZERO)
                .sendAll(
                        IntStream.rangeClosed(1, 5050).mapToObj(String::valueOf).toList());
        var listener = new Recorder();

        cluster.start(listener).awaitDrained("q");

        assertThat(listener.seen).containsExactly("5050");
    }

    @Test
    void oneRunsAtATimeAndASendDuringARunGetsARunOfItsOwn(Cluster cluster) {
        var gate = new CountDownLatch(1);
        var listener = Recorder.waitingFor(gate);
        Node node = cluster.start(listener);
        Destination product = node.queue("q").debounce("k", Duration.ZERO);
        product.send("running");
        listener.awaitSeen(1);

        product.sendAll(List.of("replaced", "last"));
        await().until(() -> node.handled("q", "replaced") == 1);
        listener.awaitOnly(1);
        gate.countDown();

        assertThat(listener.awaitOnly(2)).containsExactly("running", "last");
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void anOpenSendHoldsUpNoOtherAndIsFollowedByARunWhenItCommits(Isolation isolation, Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        Destination product = node.queue("q").debounce("k", Duration.ZERO);

        node.transaction(isolation).executeWithoutResult(open -> {
            product.send("commits late");
            inBackground(() -> product.send("sent later")).join();
            listener.awaitSeen(1);
        });

        assertThat(listener.awaitOnly(2)).containsExactly("sent later", "commits late");
    }

    @Test
    void aSendThatRollsBackReplacesAndDelaysNothing(Cluster cluster) {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        node.admin().pause("q");
        node.queue("q").debounce("k", Duration.ZERO).send("committed");

        node.transaction().executeWithoutResult(open -> {
            node.queue("q").debounce("k", HOUR).send("rolled back");
            open.setRollbackOnly();
        });
        node.admin().resume("q");

        assertThat(listener.awaitOnly(1)).containsExactly("committed");
    }

    @Test
    void aNewerSendReplacesAWaitingRetryAndPassesADeadLetter(Cluster cluster) {
        var listener = new Recorder((payload, delivery) -> {
            if (!payload.equals("works")) {
                throw payload.equals("dies") ? new DeadLetterException("No") : new IllegalStateException("Not now");
            }
        });
        Node node = cluster.start(listener, "retry.initial-delay=1h");
        Destination product = node.queue("q").debounce("k", Duration.ZERO);
        product.send("retries");
        await().until(() -> node.handled("q", "retried") == 1);
        product.send("dies");
        node.awaitLetter("q");
        product.send("works");

        node.awaitDrained("q");
        assertThat(listener.seen).containsExactly("retries", "dies", "works");
        await().untilAsserted(() -> assertThat(node.handled("q", "replaced")).isEqualTo(1));
    }

    @Test
    void oneThatANodeCannotReadIsPutOffAlthoughItsLongestWaitIsOver(Cluster cluster) {
        Node node = cluster.start(OfAnotherType.class);
        long id = node.queue("q")
                .debounce("k", Duration.ZERO)
                .send(new Reindex(17))
                .id();

        await().until(
                        () -> node.find(id),
                        it -> it.state() == MessageState.SCHEDULED
                                && it.dueAt().isAfter(it.enqueuedAt().plusMillis(499)));
    }

    @Test
    void oneThatWillNeverStartAgainReplacesNoLateCommit(Cluster cluster) {
        Node node = cluster.start();
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        Destination product = node.queue("q").debounce("k", Duration.ZERO);
        node.transaction().executeWithoutResult(open -> {
            product.send("commits late");
            inBackground(() -> product.send(new Once(1))).join();
            assertThat(receiver.receive("q", 1, HOUR)).hasSize(1);
        });
        cluster.update("UPDATE ${t}lease SET expires_at = leased_at");

        assertThat(await().until(() -> receiver.receive("q", 1, HOUR), leases -> !leases.isEmpty()))
                .map(lease -> lease.payload(String.class))
                .containsExactly("commits late");
    }

    @Test
    void aCancelTakesADebounceKey(Node node) {
        node.queue("cancelled").debounce("k", HOUR).sendAll(List.of("a", "b"));

        assertThat(node.outbox().cancel("cancelled", "k")).isEqualTo(CancelResult.CANCELLED);

        assertThat(node.stats("cancelled").scheduled()).isZero();
    }

    @Test
    void theSameTextAsAnotherKindOfKeyIsAnotherKey(Node node) {
        Destination queue = node.queue("kinds");
        queue.dedupKey("k").send("deduplicated");
        queue.orderingKey("k").send("ordered");
        queue.debounce("k", Duration.ZERO).sendAll(List.of("replaced", "debounced"));

        assertThat(node.bean(QueueReceiver.class).receive("kinds", 9, HOUR))
                .map(lease -> lease.payload(String.class))
                .containsExactlyInAnyOrder("deduplicated", "ordered", "debounced");
    }

    @Test
    void aRequestCannotBeDebounced(Node node) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.queue("q").debounce("k", HOUR).request("a", String.class, HOUR))
                .withMessageContaining("request and debounce");
    }

    record Reindex(int id) {}

    @AtMostOnce
    record Once(int id) {}

    static class OfAnotherType {
        @QueueListener("q")
        void on(Once other) {}
    }
}
