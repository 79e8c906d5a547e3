package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Attempt;
import dev.txqueue.DeadLetter;
import dev.txqueue.MessageDetails;
import dev.txqueue.QueueListener;
import dev.txqueue.RetryAfterException;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnEveryDatabase(
        beans = RetryAfterTest.Listeners.class,
        settings = {"txqueue.defaults.retry.max-attempts=2", "txqueue.queues.brief.retry.max-duration=1h"})
class RetryAfterTest {

    /** Longer than any backoff. */
    private static final Duration WAIT = Duration.ofHours(5);

    @Test
    void itSpendsAnAttemptRecordsItsCauseAndSetsTheWait(Node node) {
        long id = node.queue("throttled").send("a").id();

        MessageDetails waiting = await().until(
                        () -> node.find(id),
                        it -> it.attempts() == 1 && it.deliveries().size() == 1);
        Attempt attempt = waiting.deliveries().get(0);
        assertThat(attempt.error()).startsWith("java.io.IOException: HTTP 429");
        assertThat(waiting.dueAt()).isEqualTo(attempt.endedAt().plus(WAIT));

        node.admin().runNow(id);
        assertThat(node.awaitLetter("throttled"))
                .extracting(DeadLetter::reason, DeadLetter::attempts, DeadLetter::lastError)
                .containsExactly(DeadLetter.Reason.RETRIES_EXHAUSTED, 2, "java.io.IOException: HTTP 429");
    }

    @Test
    void aWaitPastTheMaxDurationGivesUp(Node node) {
        node.queue("brief").send("a");

        assertThat(node.awaitLetter("brief").attempts()).isEqualTo(1);
    }

    @Test
    void aBatchWaitsAsAWholeAndIsNotTriedInHalves(Node node) {
        node.queue("batch").sendAll(List.of("a", "b", "c", "d"));

        await().until(() -> node.stats("batch").scheduled() == 4);
        assertThat(node.seen().on("batch")).containsExactly(4);
    }

    record Listeners(Seen seen) {

        @QueueListener(value = "throttled", noRetryFor = IOException.class)
        void throttled() {
            throw new RetryAfterException(WAIT, new IOException("HTTP 429"));
        }

        @QueueListener("brief")
        void brief() {
            throttled();
        }

        @QueueListener(value = "batch", batchSize = 4)
        void batch(List<String> payloads) {
            seen.add("batch", payloads.size());
            throttled();
        }
    }
}
