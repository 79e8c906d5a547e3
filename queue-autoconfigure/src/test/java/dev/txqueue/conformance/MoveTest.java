package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Delivery;
import dev.txqueue.HeldKey;
import dev.txqueue.Lease;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendResult;
import dev.txqueue.Workflow;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Recorder;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class MoveTest {

    private static final Duration HOUR = Duration.ofHours(1);
    private static final MessageFilter OLD = MessageFilter.inQueue("old");

    static class Mourner {

        final List<Long> heard = new CopyOnWriteArrayList<>();

        @DeadLetterListener("q")
        void on(DeadLetter letter) {
            heard.add(letter.id());
        }
    }

    static class OldMourner {

        @DeadLetterListener("old")
        void on(DeadLetter letter) {}
    }

    @Test
    void aQueueIsRenamedWithItsIdsDueTimesAndKeys(Cluster cluster) {
        Recorder recorder = new Recorder();
        Node node = cluster.start(recorder);
        node.queue("old").send("plain");
        node.queue("old").group("g").sendAll(List.of("g1", "g2"));
        node.queue("old").debounce("d", Duration.ZERO).sendAll(List.of("replaced", "last word"));
        long later = node.queue("old").delay(HOUR).dedupKey("k").send("later").id();
        node.queue("old").delay(HOUR).dedupKey("taken").send("second holder");
        long holder =
                node.queue("q").delay(HOUR).dedupKey("taken").send("holder").id();
        Instant due = node.find(later).dueAt();

        assertThat(node.admin().move(OLD, "q")).isEqualTo(7);

        assertThat(recorder.awaitOnly(4)).containsExactlyInAnyOrder("plain", "g1", "g2", "last word");
        assertThat(node.find(later))
                .extracting(MessageDetails::queue, MessageDetails::dueAt)
                .containsExactly("q", due);
        assertThat(node.queue("q").dedupKey("k").send("again")).isEqualTo(new SendResult(later, true));
        assertThat(node.queue("old").dedupKey("k").send("again")).isEqualTo(new SendResult(later, true));
        assertThat(node.queue("q").dedupKey("taken").send("again")).isEqualTo(new SendResult(holder, true));
        assertThat(cluster.longs("SELECT id FROM ${t}nudge WHERE queue = 'old'"))
                .isEmpty();
        assertThat(node.outbox().cancel("q", "k")).isEqualTo(CancelResult.CANCELLED);
    }

    @Test
    void aKeyLongerThanABatchKeepsItsOrderAmongThoseInTheTarget(Cluster cluster) {
        Node node = cluster.start();
        List<Long> ids = new ArrayList<>();
        for (String queue : List.of("old", "q", "old")) {
            node.queue(queue)
                    .orderingKey("k")
                    .sendAll(Collections.nCopies(queue.equals("q") ? 1 : 300, "x"))
                    .forEach(it -> ids.add(it.id()));
        }
        // Each queue unblocks its own head.
        for (String queue : List.of("old", "q")) {
            node.admin().pause(queue);
            assertThat(receive(node, queue)).isEmpty();
            node.admin().resume(queue);
        }
        assertThat(node.find(ids.get(300)).state()).isEqualTo(MessageState.READY);

        assertThat(node.admin().move(OLD, "q")).isEqualTo(600);

        assertThat(node.stats("q").ready()).isOne();
        node.admin().purgeMatching(MessageFilter.all().withIds(ids.subList(1, 299)));
        for (int place : List.of(0, 299, 300, 301)) {
            List<Lease> leases = receive(node, "q");
            assertThat(leases).extracting(Lease::id).containsExactly(ids.get(place));
            leases.get(0).ack();
        }
    }

    @Test
    void nothingOvertakesAHeadThatRunsInEitherQueue(Cluster cluster) {
        Node node = cluster.start();
        node.queue("old").orderingKey("k").sendAll(List.of("1", "2"));
        node.queue("old").debounce("d", Duration.ZERO).send("first word");
        List<Lease> running = receive(node, "old");
        assertThat(running).hasSize(2);
        node.queue("old").debounce("d", Duration.ZERO).send("last word");
        node.queue("q").orderingKey("k").send("3");
        Lease inTarget = receive(node, "q").get(0);

        assertThat(node.admin().move(OLD, "q")).isZero();
        running.forEach(Lease::ack);
        assertThat(node.admin().move(OLD, "q")).isEqualTo(2);

        assertThat(receive(node, "q")).extracting(Lease::payload).containsExactly("\"last word\"");
        inTarget.ack();
        assertThat(receive(node, "q")).extracting(Lease::payload).containsExactly("\"2\"");
    }

    @Test
    void aLetterGoesOnHoldingItsKeyAndWaitsItsTurnWhenRedriven(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.retry.max-attempts=1"));
        long letter = node.queue("old").orderingKey("k").send("1").id();
        long behind = node.queue("old").orderingKey("k").send("2").id();
        receive(node, "old").get(0).nack();
        node.queue("q").orderingKey("k").send("other");
        Lease running = receive(node, "q").get(0);

        assertThat(node.admin().move(OLD, "q")).isEqualTo(2);

        assertThat(node.admin().heldKeys("q", 9))
                .extracting(HeldKey::deadLetterId)
                .containsExactly(letter);
        assertThat(node.admin().redrive(letter)).isTrue();
        assertThat(receive(node, "q")).isEmpty();
        running.ack();
        for (long id : List.of(letter, behind)) {
            List<Lease> leases = receive(node, "q");
            assertThat(leases).extracting(Lease::id).containsExactly(id);
            leases.get(0).ack();
        }
    }

    @Test
    void aLetterThatLeavesAloneFreesItsKeyAndTakesItsNotice(Cluster cluster) {
        cluster.start(new OldMourner()).close();
        Mourner mourner = new Mourner();
        Node node = cluster.start(mourner, "retry.max-attempts=1");
        long letter = node.queue("old").orderingKey("k").send("1").id();
        long behind = node.queue("old").orderingKey("k").send("2").id();
        receive(node, "old").get(0).nack();

        assertThat(node.admin().move(OLD.withState(MessageState.DEAD), "q")).isOne();

        assertThat(receive(node, "old")).extracting(Lease::id).containsExactly(behind);
        await().until(() -> mourner.heard.equals(List.of(letter)));
    }

    @Test
    void aLetterOfATopicIsRedrivenIntoItsNewQueue(Cluster cluster) {
        Node node = cluster.start();
        long id = node.outbox().publish("old", "unheard").id();

        assertThat(node.admin().move(MessageFilter.all(), "q")).isOne();

        assertThat(node.awaitLetter("q").lastError()).contains("topic old");
        assertThat(node.admin().redrive(id)).isTrue();
        assertThat(receive(node, "q")).extracting(Lease::id).containsExactly(id);
    }

    @Test
    void aKeyWaitsWholeForAMessageThatIsLocked(Cluster cluster) throws SQLException {
        Node node = cluster.start();
        long first = node.queue("old").orderingKey("k").send("1").id();
        long second = node.queue("old").orderingKey("k").send("2").id();
        long plain = node.queue("old").send("plain").id();

        CompletableFuture<Long> moved = cluster.whileLocked(first, () -> {
            CompletableFuture<Long> move =
                    Patience.inBackground(() -> node.admin().move(OLD, "q"));
            await().until(() -> node.find(plain).queue().equals("q"));
            assertThat(node.find(second).queue()).isEqualTo("old");
            return move;
        });

        assertThat(moved).succeedsWithin(Patience.PATIENCE).isEqualTo(3L);
    }

    @Test
    void aKeyGoesOnMovingOnceAnOpenCancelOfItsHeadHasCommitted(Cluster cluster) {
        Node node = cluster.start();
        node.queue("old").orderingKey("k").dedupKey("head").send("1");
        long second = node.queue("old").orderingKey("k").send("2").id();
        long plain = node.queue("old").send("plain").id();

        CompletableFuture<Long> moved = node.transaction().execute(status -> {
            node.outbox().cancel("old", "head");
            CompletableFuture<Long> move =
                    Patience.inBackground(() -> node.admin().move(OLD, "q"));
            await().until(() -> node.find(plain).queue().equals("q"));
            return move;
        });

        assertThat(moved).succeedsWithin(Patience.PATIENCE).isEqualTo(2L);
        assertThat(node.find(second).queue()).isEqualTo("q");
    }

    static class Approvals {

        @QueueListener("old")
        void before(String name, Workflow flow) {
            flow.awaitSignal("go", String.class, HOUR);
        }
    }

    static class RenamedApprovals {

        @QueueListener("q")
        String after(String name, Workflow flow) {
            return flow.awaitSignal("go", String.class, HOUR).orElseThrow();
        }
    }

    @Test
    void aWaitingWorkflowHearsSignalsFromBeforeAndAfterItsMove(Cluster cluster) {
        Node old = cluster.start(new Approvals());
        long early = old.queue("old").dedupKey("early").send("a").id();
        long late = old.queue("old").dedupKey("late").orderingKey("k").send("b").id();
        await().until(() -> old.stats("old").scheduled() == 2);
        old.close();
        Node node = cluster.start(new RenamedApprovals(), "history-retention=1h");
        node.outbox().signal("old", "early", "go", "before");

        assertThat(node.admin().move(OLD, "q")).isEqualTo(2);
        assertThat(node.outbox().signal("q", "late", "go", "after")).isTrue();

        node.awaitDrained("q");
        assertThat(node.find(early).result()).isEqualTo("\"before\"");
        assertThat(node.find(late).result()).isEqualTo("\"after\"");
    }

    @Test
    void nothingMovesAheadOfAnEarlierMessageOfItsKeyThatStays(Cluster cluster) {
        Node node = cluster.start();
        List<Long> ids = node.queue("old").orderingKey("k").sendAll(List.of("1", "2", "3")).stream()
                .map(SendResult::id)
                .toList();

        assertThat(node.admin().move(OLD.withIds(ids.subList(1, 3)), "q")).isZero();
        assertThat(node.admin().move(OLD.withIds(List.of(ids.get(0), ids.get(2))), "q"))
                .isOne();
        assertThat(ids).map(id -> node.find(id).queue()).containsExactly("q", "old", "old");
    }

    @Test
    void aMoveInPartsTakesEachKeyWholeButNothingSentSinceItBegan(Cluster cluster) {
        Node node = cluster.start();
        List<Long> ids = node.queue("old").orderingKey("k").sendAll(List.of("1", "2", "3", "late")).stream()
                .map(SendResult::id)
                .toList();

        assertThat(node.admin().move(OLD.withIds(ids.subList(0, 1)), "q", ids.get(2)))
                .isEqualTo(3);
        assertThat(ids).map(id -> node.find(id).queue()).containsExactly("q", "q", "q", "old");
    }

    @Test
    void aWorkflowThatHasBegunKeepsItsKeyOrElseStays(Cluster cluster) {
        Node node = cluster.start(new Approvals());
        long older = node.queue("q").orderingKey("free").send("not begun").id();
        node.admin().pause("q");
        assertThat(receive(node, "q")).isEmpty();
        node.admin().resume("q");
        node.queue("q").orderingKey("taken").priority(Priority.HIGH).send("running");
        Lease running = node.bean(QueueReceiver.class).receive("q", 1, HOUR).get(0);
        assertThat(running.payload()).contains("running");
        long keeps = node.queue("old")
                .orderingKey("free")
                .dedupKey("keeps")
                .send("a")
                .id();
        long stays = node.queue("old").orderingKey("taken").send("b").id();
        await().until(() -> node.admin().workflow(keeps).isPresent()
                && node.admin().workflow(stays).isPresent()
                && node.stats("old").scheduled() == 2);

        assertThat(node.admin().move(OLD, "q")).isOne();

        assertThat(node.find(stays).queue()).isEqualTo("old");
        assertThat(receive(node, "q")).isEmpty();
        node.outbox().signal("q", "keeps", "go", "now");
        for (long id : List.of(keeps, older)) {
            List<Lease> leases = await().until(() -> receive(node, "q"), it -> !it.isEmpty());
            assertThat(leases).extracting(Lease::id).containsExactly(id);
            leases.get(0).ack();
        }
        running.ack();
        assertThat(node.admin().move(OLD, "q")).isOne();
    }

    static class Both {

        final Map<String, List<Integer>> byKey = new ConcurrentHashMap<>();

        @QueueListener("old")
        void before(Integer number, Delivery delivery) {
            after(number, delivery);
        }

        @QueueListener("q")
        void after(Integer number, Delivery delivery) {
            byKey.computeIfAbsent(delivery.orderingKey(), key -> new CopyOnWriteArrayList<>())
                    .add(number);
        }
    }

    @Test
    void keysStayInOrderWhileTheyAreMovedToAndFroBetweenWorkers(Cluster cluster) {
        Both both = new Both();
        Node node = cluster.start(both);
        List<Integer> numbers = IntStream.range(0, 30).boxed().toList();
        IntStream.range(0, 20)
                .forEach(key -> node.queue("old").orderingKey("k" + key).sendAll(numbers));

        // A move blocks every head again, so moves with no pause could keep the workers from ever leasing one.
        for (int left = 20 * 30; left > 0; left -= 40) {
            node.admin().move(OLD, "q");
            node.admin().move(MessageFilter.inQueue("q"), "old");
            long wanted = left - 40;
            await().until(() -> cluster.rows("message") <= wanted);
        }

        assertThat(both.byKey.values()).hasSize(20).containsOnly(numbers);
    }

    @Test
    void aBadTargetIsRefused(Cluster cluster) {
        QueueAdmin admin = cluster.start().admin();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin.move(OLD, "old"))
                .withMessageContaining("already");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin.move(OLD, "txqueue.x"))
                .withMessageContaining("reserved");
    }

    private static List<Lease> receive(Node node, String queue) {
        return node.bean(QueueReceiver.class).receive(queue, 10, HOUR);
    }
}
