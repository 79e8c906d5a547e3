package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.MessageFilter;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.annotation.Isolation;

@OnEveryDatabase(beans = DedupTest.Listeners.class, settings = "txqueue.queues.window.dedup-window=200ms")
class DedupTest {

    @Test
    void aKeyStaysTakenAfterItsMessageIsHandledButOnlyOnItsQueue(Node node) {
        SendResult original = node.queue("handled").dedupKey("k").send("first");
        node.awaitDrained("handled");

        assertThat(node.queue("handled").dedupKey("k").send("second")).isEqualTo(new SendResult(original.id(), true));
        assertThat(node.queue("elsewhere").dedupKey("k").send("third").duplicate())
                .isFalse();
        assertThat(node.seen().on("handled")).containsExactly("first");
        assertThat(node.sent("handled")).isEqualTo(1);
    }

    @Test
    void aKeyIsFreeAgainAfterItsWindow(Node node) {
        Destination keyed = node.queue("window").dedupKey("k");
        long first = keyed.send("first").id();
        long second = await().until(() -> keyed.send("again"), result -> !result.duplicate())
                .id();
        assertThat(node.find(second).enqueuedAt())
                .isAfterOrEqualTo(node.find(first).enqueuedAt().plusMillis(200));
    }

    @Test
    void erasingAnOlderMessageDoesNotFreeTheKeyOfANewerOne(Node node) {
        Destination keyed = node.queue("retaken").dedupKey("k");
        long older = keyed.send("older").id();
        Lease running = node.bean(QueueReceiver.class)
                .receive("retaken", 1, Duration.ofHours(1))
                .get(0);
        assertThat(node.outbox().cancel("retaken", "k")).isEqualTo(CancelResult.ALREADY_RUNNING);
        long newer = keyed.send("newer").id();
        running.nack("failed", Duration.ofHours(1));

        assertThat(node.admin().purgeMatching(MessageFilter.inQueue("retaken").withIds(List.of(older))))
                .isOne();

        assertThat(keyed.send("again")).isEqualTo(new SendResult(newer, true));
    }

    @ParameterizedTest
    @Execution(ExecutionMode.SAME_THREAD) // SERIALIZABLE transactions of different tests could abort each other
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"})
    void aDuplicateIsAReturnValue(Isolation isolation, Node first, Node second) {
        String queue = "snapshot " + isolation;
        long before = first.queue(queue).dedupKey("before").send("a").id();
        first.transaction(isolation).executeWithoutResult(status -> {
            Destination mine = first.queue(queue);
            assertThat(mine.dedupKey("before").send("b")).isEqualTo(new SendResult(before, true));

            long own = mine.dedupKey("own").send("a").id();
            assertThat(mine.dedupKey("own").send("b")).isEqualTo(new SendResult(own, true));

            long after = inBackground(
                            () -> second.queue(queue).dedupKey("since").send("a"))
                    .join()
                    .id();
            assertThat(mine.dedupKey("since").send("b")).isIn(new SendResult(after, true), new SendResult(0, true));
            first.effects().write(queue, "written");
        });
        assertThat(first.stats(queue).ready()).isEqualTo(3);
        assertThat(first.effects().of(queue)).containsExactly("written");
    }

    @ParameterizedTest
    @Execution(ExecutionMode.SAME_THREAD)
    @CsvSource({
        "READ_COMMITTED, true", "REPEATABLE_READ, true", "SERIALIZABLE, true",
        "READ_COMMITTED, false", "REPEATABLE_READ, false", "SERIALIZABLE, false"
    })
    void aSendWaitsForAnOpenTransactionWithItsKey(Isolation isolation, boolean commits, Node first, Node second) {
        String queue = "rival " + isolation + " " + commits;
        CompletableFuture<SendResult> rival = first.transaction(isolation).execute(status -> {
            first.queue(queue).dedupKey("k").send("first");
            CompletableFuture<SendResult> waiting =
                    inBackground(() -> second.transaction(isolation).execute(other -> {
                        first.seen().add(queue, "sending");
                        SendResult result = second.queue(queue).dedupKey("k").send("second");
                        second.effects().write(queue, "second");
                        return result;
                    }));
            first.seen().await(queue, 1);
            await().during(Duration.ofMillis(100)).until(() -> !waiting.isDone());
            first.effects().write(queue, "first");
            if (!commits) {
                status.setRollbackOnly();
            }
            return waiting;
        });

        assertThat(rival).succeedsWithin(PATIENCE).returns(commits, SendResult::duplicate);
        assertThat(first.stats(queue).ready()).isEqualTo(1);
        assertThat(first.effects().of(queue)).isEqualTo(commits ? List.of("first", "second") : List.of("second"));
    }

    @Test
    void racingSendersKeepOneMessagePerKey(Node first, Node second) {
        List<CompletableFuture<List<SendResult>>> senders = Stream.of(first, second, first, second)
                .map(node -> inBackground(() -> IntStream.range(0, 20)
                        .mapToObj(
                                key -> node.queue("race").dedupKey("key " + key).send("a"))
                        .toList()))
                .toList();
        List<SendResult> results =
                senders.stream().flatMap(sender -> sender.join().stream()).toList();

        assertThat(results).filteredOn(result -> !result.duplicate()).hasSize(20);
        assertThat(results.stream().map(SendResult::id).distinct()).hasSize(20);
        assertThat(first.stats("race").ready()).isEqualTo(20);
    }

    record Listeners(Seen seen) {
        @QueueListener("handled")
        void on(String payload) {
            seen.add("handled", payload);
        }
    }
}
