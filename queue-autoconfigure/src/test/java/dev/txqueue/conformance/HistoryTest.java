package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.MessageState;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class HistoryTest {

    @Test
    void anAcknowledgedMessageIsKeptUntilItsRetentionEnds(Cluster cluster) {
        Node node = cluster.start(new Recorder(), "history-retention=1h");
        long old = node.queue("q").send("old").id();
        long recent = node.queue("q").send("recent").id();
        node.awaitDrained("q");
        assertThat(cluster.update("UPDATE ${t}history SET keep_until = 1 WHERE id = ?", old))
                .isOne();

        // A new node tidies up at once, and a running one only every ten seconds.
        cluster.start();

        await().until(() -> node.admin().find(old).isEmpty());
        assertThat(node.find(recent).state()).isEqualTo(MessageState.DONE);
    }
}
