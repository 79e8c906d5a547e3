package dev.txqueue.delivery;

import static dev.txqueue.delivery.Nodes.admin;
import static dev.txqueue.delivery.Nodes.await;
import static dev.txqueue.delivery.Nodes.awaitDrained;
import static dev.txqueue.delivery.Nodes.outbox;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Delivery;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class DispatchTest {

    private final Nodes nodes = new Nodes();
    private final CountDownLatch gate = new CountDownLatch(1);

    @Test
    void aPausedQueueResumesInPriorityOrderWithoutItsExpiredMessages() {
        var listener = new Recorder();
        nodes.node("concurrency=1").run(sender -> {
            admin(sender).pause("q");
            var queue = outbox(sender).queue("q");
            queue.priority(Priority.LOW).send("low");
            queue.ttl(Duration.ofMillis(100)).send("expired");
            queue.send("normal");
            queue.priority(Priority.HIGH).send("high");
            nodes.node(listener, "concurrency=1").run(node -> {
                await().during(Duration.ofMillis(500)).until(listener.seen::isEmpty);
                admin(sender).resume("q");
                awaitDrained(node);
                assertThat(listener.seen).containsExactly("high", "normal", "low");
            });
        });
    }

    @Test
    void aDelayedMessageRunsOnlyWhenItIsDue() {
        var listener = new Recorder();
        nodes.node(listener).run(node -> {
            var queue = outbox(node).queue("q");
            long later = queue.delay(Duration.ofHours(1)).send("later").id();
            queue.delay(Duration.ofMillis(300)).send("soon");
            listener.awaitSeen(1);
            assertThat(listener.seen).containsExactly("soon");
            assertThat(admin(node).find(later).orElseThrow().state()).isEqualTo(MessageState.SCHEDULED);
        });
    }

    @Test
    void aFullGroupDoesNotHoldBackAnother() {
        var listener = Recorder.waitingFor(gate);
        nodes.node(listener, "group-concurrency=2").run(node -> {
            outbox(node).queue("q").group("a").sendAll(List.of("a", "a", "a", "a"));
            outbox(node).queue("q").group("b").send("b");
            awaitSteady(listener, 3);
            assertThat(listener.seen).containsExactlyInAnyOrder("a", "a", "b");
            gate.countDown();
            listener.awaitSeen(5);
        });
    }

    @Test
    void clusterConcurrencySpansNodes() {
        var listener = Recorder.waitingFor(gate);
        var runner = nodes.node(listener, "concurrency=2", "cluster-concurrency=3");
        runner.run(first -> runner.run(second -> {
            outbox(first).queue("q").sendAll(List.of("a", "b", "c", "d", "e"));
            awaitSteady(listener, 3);
            gate.countDown();
            awaitDrained(first);
            assertThat(listener.seen).containsExactlyInAnyOrder("a", "b", "c", "d", "e");
        }));
    }

    @Test
    void aRateLimitHoldsBackTheExcess() {
        var listener = new Recorder();
        nodes.node(listener, "rate-limit=1/h").run(node -> {
            outbox(node).queue("q").sendAll(List.of("a", "b", "c"));
            awaitSteady(listener, 1);
            assertThat(listener.seen).containsExactly("a");
        });
    }

    @Test
    void eachCronTickRunsOnceAcrossNodes() {
        var listener = new EverySecond();
        var runner = nodes.node("history-retention=1h").withBean(EverySecond.class, () -> listener);
        runner.run(first -> runner.run(second -> {
            int before = listener.ticks.size();
            await().until(() -> listener.ticks.size() >= before + 3);
            assertThat(List.copyOf(listener.ticks))
                    .as("the scheduled times")
                    .extracting(id -> admin(first).find(id).orElseThrow().payload())
                    .doesNotHaveDuplicates();
        }));
    }

    private static void awaitSteady(Recorder listener, int count) {
        await().during(Duration.ofMillis(500)).until(() -> listener.seen.size() == count);
    }

    static class EverySecond {
        final List<Long> ticks = new CopyOnWriteArrayList<>();

        @QueueListener(value = "q", cron = "* * * * * *")
        void on(Delivery tick) {
            ticks.add(tick.id());
        }
    }
}
