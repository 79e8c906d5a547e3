package dev.txqueue.internal.store;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Variant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Interleavings that take PostgreSQL's own views or columns to arrange. */
class PostgresRacesTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @Test
    void aMessageWhoseAckAFailoverLostRunsAgain() {
        var gate = new CountDownLatch(1);
        var listener = Recorder.waitingFor(gate);
        Node node = cluster.start(listener, "lease-duration=10m");
        node.queue("q").send("slow");
        listener.awaitSeen(1);

        // What a standby has that missed an ack: a message under the lease, of which the node knows nothing more.
        cluster.update("""
                WITH lost AS (
                    INSERT INTO ${t}message (enqueued_at, due_at, lease_token, state, priority, tier, at_most_once, queue, codec, payload)
                    SELECT enqueued_at, due_at, lease_token, state, priority, tier, at_most_once, queue, codec, '"lost"'
                    FROM ${t}message RETURNING id, lease_token)
                UPDATE ${t}lease SET message_ids = message_ids || lost.id, leased_at = leased_at - 1000000
                FROM lost WHERE token = lost.lease_token""");
        gate.countDown();
        await().until(() -> node.handled("q", "acked") == 1);
        node.queue("q").send("leased in the exchange that retires the lease, or after it");
        await().until(() -> node.handled("q", "acked") == 2);

        assertThat(node.stats("q").running()).isEqualTo(1);
        cluster.update("UPDATE ${t}lease SET expires_at = leased_at");
        assertThat(listener.awaitSeen(3)).endsWith("lost");
    }

    @Test
    void aCancelThatWaitsForARescheduleCancelsTheNewMessage() {
        Node node = cluster.start();
        Destination reminder = node.queue("q").dedupKey("unpaid");
        reminder.send("tomorrow");

        CompletableFuture<CancelResult> paid = node.transaction().execute(open -> {
            node.outbox().cancel("q", "unpaid");
            reminder.send("next week");
            var rival = inBackground(
                    () -> node.transaction().execute(other -> node.outbox().cancel("q", "unpaid")));
            await().until(() -> !cluster.longs("""
                            SELECT pid FROM pg_stat_activity
                            WHERE datname = current_database() AND wait_event = 'transactionid'""").isEmpty());
            return rival;
        });

        assertThat(paid.join()).isEqualTo(CancelResult.CANCELLED);
        assertThat(cluster.rows("message")).isZero();
    }
}
