package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class SharedReceiveTest {

    @Test
    void receiversThatAskTogetherGetEachMessageOnceAndNoMoreThanTheyAskedFor(Node node) {
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        List<Integer> sent = IntStream.range(0, 600).boxed().toList();
        node.queue("shared").sendAll(sent);

        List<CompletableFuture<List<Integer>>> receivers = IntStream.of(1, 2, 7, 7, 30, 50)
                .mapToObj(max -> Patience.inBackground(() -> drain(receiver, max)))
                .toList();

        assertThat(receivers.stream().flatMap(each -> each.join().stream())).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(node.stats("shared").running()).isZero();
    }

    private static List<Integer> drain(QueueReceiver receiver, int max) {
        List<Integer> seen = new ArrayList<>();
        while (true) {
            List<Lease> leases = receiver.receive("shared", max, Duration.ofHours(max));
            if (leases.isEmpty()) {
                return seen;
            }
            assertThat(receiver.ackAll(leases)).hasSizeLessThanOrEqualTo(max).containsOnly(true);
            leases.forEach(lease -> seen.add(lease.payload(Integer.class)));
        }
    }
}
