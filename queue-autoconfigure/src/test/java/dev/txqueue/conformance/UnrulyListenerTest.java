package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import dev.txqueue.DeadLetter;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** Listeners that hang, or fail late or oddly. */
@OnEveryDatabase(
        beans = UnrulyListenerTest.Listeners.class,
        settings = {
            "txqueue.defaults.concurrency=1",
            "txqueue.defaults.retry.max-attempts=1",
            "txqueue.queues.never.timeout=300ms"
        })
class UnrulyListenerTest {

    @Test
    void oneThatIgnoresItsTimeoutIsFencedOffAndShownInTheLog(Cluster cluster) {
        var release = new Semaphore(0);
        var listener = new Recorder((payload, delivery) -> {
            if (payload.equals("stuck")) {
                release.acquireUninterruptibly();
            }
        });
        try (NodeLog log = new NodeLog()) {
            Node node =
                    log.follow(() -> cluster.start(listener, "concurrency=1", "timeout=2s", "retry.max-attempts=1"));
            long id = node.queue("q").send("stuck").id();

            assertThat(node.awaitLetter("q").lastError()).contains("timeout");
            node.queue("q").send("next");
            await().untilAsserted(() -> assertThat(log.warnings()).anySatisfy(warning -> {
                assertThat(warning.getFormattedMessage()).contains("Message " + id, "has not stopped");
                assertThat(ThrowableProxyUtil.asString(warning.getThrowableProxy()))
                        .contains("acquireUninterruptibly");
            }));
            assertThat(listener.awaitOnly(2)).containsExactly("stuck", "next");

            release.release();
            node.awaitDrained("q");
            assertThat(listener.seen).containsExactly("stuck", "next");
            assertThat(node.find(id).reason()).isEqualTo(DeadLetter.Reason.RETRIES_EXHAUSTED);
        }
    }

    @Test
    void aStageThatNeverSettlesTimesOutAndFreesItsSlot(Node node) {
        node.queue("never").sendAll(List.of("a", "b"));

        node.awaitDrained("never");

        assertThat(node.admin().deadLetters("never", 10))
                .hasSize(2)
                .allSatisfy(letter -> assertThat(letter.lastError()).contains("timeout"));
    }

    @Test
    void aStageThatFailsLaterIsAFailedAttempt(Node node) {
        node.queue("later").send("a");
        var stage = (CompletableFuture<?>) node.seen().await("later", 1).get(0);
        awaitSteady().until(() -> node.stats("later").running() == 1);
        assertThat(node.stats("later").oldestRunningAge()).isPositive();

        stage.completeExceptionally(new IOException("too late"));

        assertThat(node.awaitLetter("later"))
                .extracting(DeadLetter::attempts, DeadLetter::lastError)
                .containsExactly(1, "java.io.IOException: too late");
    }

    @Test
    void aTransactionMarkedForRollbackIsAFailedAttempt(Node node) {
        node.queue("rollback").send("a");

        assertThat(node.awaitLetter("rollback").lastError()).contains("rollback-only");
        assertThat(node.effects().of("rollback")).isEmpty();
    }

    @Test
    void aTransactionCommitsWithTheInterruptFlagSet(Node node) {
        node.queue("interrupted").sendAll(List.of("a", "b"));

        node.awaitDrained("interrupted");

        assertThat(node.effects().of("interrupted")).containsExactly("a", "b");
    }

    @Test
    void anErrorFailsOnlyItsOwnDelivery(Cluster cluster) {
        var listener = new Recorder((payload, delivery) -> {
            switch (payload) {
                case "memory" -> throw new OutOfMemoryError();
                case "stack" -> throw new StackOverflowError();
                case "class" -> throw new NoClassDefFoundError();
                default -> {}
            }
        });
        Node node = cluster.start(listener, "concurrency=1", "retry.max-attempts=1");

        node.queue("q").sendAll(List.of("memory", "stack", "class", "fine"));

        node.awaitDrained("q");
        assertThat(node.admin().deadLetters("q", 10))
                .extracting(DeadLetter::lastError)
                .containsExactly(
                        "java.lang.OutOfMemoryError", "java.lang.StackOverflowError", "java.lang.NoClassDefFoundError");
        assertThat(listener.seen).hasSize(4);
    }

    static class Listeners {

        private final Seen seen;
        private final Effects effects;

        Listeners(Seen seen, Effects effects) {
            this.seen = seen;
            this.effects = effects;
        }

        @QueueListener("never")
        CompletionStage<Void> never() {
            return new CompletableFuture<>();
        }

        @QueueListener("later")
        CompletionStage<Void> later() {
            CompletableFuture<Void> stage = new CompletableFuture<>();
            seen.add("later", stage);
            return stage;
        }

        @Transactional
        @QueueListener("rollback")
        void rollback(String name) {
            effects.write("rollback", name);
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        }

        @Transactional
        @QueueListener("interrupted")
        void interrupted(String name) {
            effects.write("interrupted", name);
            Thread.currentThread().interrupt();
        }
    }
}
