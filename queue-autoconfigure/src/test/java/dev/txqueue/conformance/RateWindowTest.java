package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

@OnEveryDatabase(settings = "txqueue.defaults.rate-limit=200/s")
class RateWindowTest {

    private static final int RATE = 200;

    /** A receive, whose leases were granted between its two times. */
    private record Call(long start, long end, int messages) {}

    @Test
    void noSecondHoldsMoreLeasesThanTheRateAllows(Node node) {
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.queue("q").sendAll(Collections.nCopies(3 * RATE, "a"));
        List<Call> calls = new ArrayList<>();

        await().pollInterval(Duration.ofMillis(5)).until(() -> {
            long start = System.nanoTime();
            int messages = receiver.receive("q", RATE, Patience.PATIENCE).size();
            calls.add(new Call(start, System.nanoTime(), messages));
            return calls.stream().mapToInt(Call::messages).sum() >= 2 * RATE;
        });

        assertThat(calls)
                .allSatisfy(first -> assertThat(calls.stream()
                                .filter(call -> call.start() >= first.start()
                                        && call.end() - first.start() <= TimeUnit.SECONDS.toNanos(1))
                                .mapToInt(Call::messages)
                                .sum())
                        .isLessThanOrEqualTo(RATE));
    }
}
