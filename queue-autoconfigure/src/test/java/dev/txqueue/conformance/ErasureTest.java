package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetterListener;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class ErasureTest {

    private static final List<String> TABLES =
            List.of("message", "history", "dedup", "nudge", "attempt", "log_line", "progress", "reply");

    @Test
    void nothingOfAnErasedMessageStaysInAnyTable(Cluster cluster) {
        Node node = startWithMessagesInEveryState(cluster);

        assertThat(node.admin().purgeMatching(MessageFilter.inQueue("q").withHeader("tenant", "acme")))
                .isEqualTo(5);

        assertThat(TABLES)
                .allSatisfy(table -> assertThat(cluster.rows(table)).as(table).isZero());
    }

    @Test
    void anotherTenantsMessageBehindAnErasedOneStillRuns(Cluster cluster) {
        Node node = startWithMessagesInEveryState(cluster);
        node.queue("q").orderingKey("dead@acme.example").dedupKey("theirs").send("behind");

        node.admin().purgeMatching(MessageFilter.all().withHeader("tenant", "acme"));

        assertThat(node.queue("q").dedupKey("theirs").send("again").duplicate()).isTrue();
        assertThat(receive(node).payload(String.class)).isEqualTo("behind");
    }

    @Test
    void aDiscardedLetterIsKeptOnlyUntilItsListenerHasHeardOfIt(Cluster cluster) {
        Node node = startWithMessagesInEveryState(cluster);
        node.admin().purgeMatching(MessageFilter.inQueue("q").withState(MessageState.DONE));
        node.admin().discardAll("q");

        cluster.start(Undertaker.class).seen().await("letters", 1);
        node.awaitDrained("txqueue.dead.q");
        cluster.start();

        await().until(() -> cluster.rows("history") + cluster.rows("attempt") == 0);
    }

    private static Node startWithMessagesInEveryState(Cluster cluster) {
        Node node = cluster.start(cluster.application()
                .beans(Undertaker.class)
                .settings(
                        "txqueue.worker.enabled=false",
                        "txqueue.defaults.history-retention=1h",
                        "txqueue.defaults.retry.max-attempts=1"));
        Destination acme = node.queue("q").header("tenant", "acme");
        acme.orderingKey("done@acme.example").dedupKey("done@acme.example").send("done");
        receive(node).ack();
        acme.orderingKey("dead@acme.example").dedupKey("dead@acme.example").send("dead");
        receive(node).nack();
        acme.orderingKey("dead@acme.example").send("blocked");
        acme.orderingKey("next@acme.example").dedupKey("next@acme.example").send("ready");
        acme.group("acme").delay(Duration.ofDays(1)).send("scheduled");
        return node;
    }

    private static Lease receive(Node node) {
        return node.bean(QueueReceiver.class).receive("q", 1, Patience.PATIENCE).get(0);
    }

    record Undertaker(Seen seen) {

        @DeadLetterListener("q")
        void on(String payload) {
            seen.add("letters", payload);
        }
    }
}
