package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.BatchFailureException;
import dev.txqueue.DeadLetter;
import dev.txqueue.QueueListener;
import dev.txqueue.RetryLaterException;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Transactional;

@OnEveryDatabase(beans = NoRetryForTest.Listeners.class, settings = "txqueue.defaults.retry.max-attempts=2")
class NoRetryForTest {

    @Test
    void aSubclassOrACauseMakesADeadLetterAtOnceAndOthersAreRetried(Node node) {
        node.queue("single").sendAll(List.of("subclass", "cause", "other", "fine"));

        assertLetters(node, "single");
        assertThat(node.effects().of("single")).containsExactly("fine");
    }

    @Test
    void soItIsWhereABatchNamesItsFailures(Node node) {
        node.queue("named").sendAll(List.of("subclass", "cause", "other", "fine"));

        assertLetters(node, "named");
    }

    @Test
    void aBatchThatThrowsOneLosesOnlyTheMessageThatCausedIt(Node node) {
        node.queue("whole").sendAll(List.of("subclass", "cause", "other", "fine"));

        assertLetters(node, "whole");
    }

    @Test
    void anInstructionToRetryComesFirst(Node node) {
        node.queue("later").send("a");

        Patience.await().until(() -> node.stats("later").scheduled() == 1);
        assertThat(node.stats("later").dead()).isZero();
    }

    private static void assertLetters(Node node, String queue) {
        node.awaitDrained(queue);
        assertThat(node.admin().deadLetters(queue, 10))
                .extracting(
                        DeadLetter::reason,
                        DeadLetter::attempts,
                        letter -> letter.lastError().lines().findFirst().orElseThrow())
                .containsExactlyInAnyOrder(
                        tuple(DeadLetter.Reason.REJECTED, 1, "java.lang.NumberFormatException: subclass"),
                        tuple(DeadLetter.Reason.REJECTED, 1, "java.io.IOException: cause"),
                        tuple(DeadLetter.Reason.RETRIES_EXHAUSTED, 2, "java.lang.IllegalStateException: other"));
    }

    private static void fail(String how) throws IOException {
        switch (how) {
            case "subclass" -> throw new NumberFormatException(how);
            case "cause" -> throw new IOException(how, new IllegalArgumentException());
            case "other" -> throw new IllegalStateException(how);
            default -> {}
        }
    }

    static class Listeners {

        private final Effects effects;

        Listeners(Effects effects) {
            this.effects = effects;
        }

        @Transactional
        @QueueListener(value = "single", noRetryFor = IllegalArgumentException.class)
        void single(String how) throws IOException {
            effects.write("single", how);
            fail(how);
        }

        @QueueListener(value = "named", batchSize = 10, noRetryFor = IllegalArgumentException.class)
        void named(List<String> batch) {
            Map<Integer, Exception> failures = new HashMap<>();
            for (int i = 0; i < batch.size(); i++) {
                try {
                    fail(batch.get(i));
                } catch (IOException | RuntimeException e) {
                    failures.put(i, e);
                }
            }
            if (!failures.isEmpty()) {
                throw new BatchFailureException(failures);
            }
        }

        @QueueListener(value = "whole", batchSize = 10, noRetryFor = IllegalArgumentException.class)
        void whole(List<String> batch) throws IOException {
            for (String how : batch) {
                fail(how);
            }
        }

        @QueueListener(value = "later", noRetryFor = RuntimeException.class)
        void later(String payload) {
            throw new RetryLaterException(Duration.ofMinutes(10));
        }
    }
}
