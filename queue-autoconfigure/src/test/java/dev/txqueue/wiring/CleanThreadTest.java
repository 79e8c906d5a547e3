package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.conformance.fixture.Variant;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.util.Assert;

/** What the application's code leaves on one of TxQueue's threads reaches nothing else. */
class CleanThreadTest {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();
    private static final Found NOTHING = new Found(false, null, null, null);
    private static final int FLOOD = 10_000;

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    private final Node node =
            cluster.start(cluster.application().beans(Untidy.class).settings("spring.threads.virtual.enabled=false"));

    @Test
    void everyDeliveryStartsCleanAtAnyRate() {
        node.queue("busy").sendAll(Collections.nCopies(FLOOD, "a"));

        assertThat(Set.copyOf(node.seen().await("busy", FLOOD))).containsExactly(NOTHING);
    }

    @Test
    void soDoesEachHalfOfAFailedBatch() {
        node.queue("halves").sendAll(List.of("a", "b", "c", "d"));

        assertThat(node.seen().await("halves", 7)).containsOnly(NOTHING);
    }

    @Test
    void soDoesWhatFollowsAReplyOrItsTimeout() {
        for (String queue : List.of("answered", "unheard", "answered", "unheard")) {
            Duration timeout = queue.equals("answered") ? Patience.PATIENCE : Duration.ofMillis(500);
            CompletableFuture<String> reply = node.queue(queue).request("a", String.class, timeout);
            Thread caller = Thread.currentThread();
            CompletableFuture<Found> found =
                    reply.handle((value, error) -> Thread.currentThread() == caller ? NOTHING : litter());
            await().until(found::isDone);

            assertThat(found.join()).isEqualTo(NOTHING);
        }
    }

    record Found(boolean interrupted, String user, String tenant, String inherited) {}

    private static Found litter() {
        Found found = new Found(Thread.currentThread().isInterrupted(), MDC.get("user"), TENANT.get(), INHERITED.get());
        Thread.currentThread().interrupt();
        MDC.put("user", "ada");
        TENANT.set("acme");
        INHERITED.set("acme");
        return found;
    }

    record Untidy(Seen seen) {

        @QueueListener("busy")
        void busy() {
            seen.add("busy", litter());
        }

        @QueueListener(value = "halves", batchSize = 4)
        void halves(List<String> batch) {
            seen.add("halves", litter());
            Assert.state(batch.size() == 1, "Too many at once");
        }

        @QueueListener("answered")
        String answer() {
            return "done";
        }
    }
}
