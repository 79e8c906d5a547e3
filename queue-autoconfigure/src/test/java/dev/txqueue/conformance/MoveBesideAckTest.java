package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.txqueue.MessageFilter;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.store.MessageRows;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class MoveBesideAckTest {

    private static final Duration HOUR = Duration.ofHours(1);

    private final String from = "from-" + UUID.randomUUID();
    private final String to = "to-" + UUID.randomUUID();

    @Test
    void anAckThatIsUnderWayDoesNotHandItsKeyPastAnEarlierMessageThatIsMovedIn(Node node) {
        Store store = node.bean(Store.class);
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        long earlier = node.queue(from).orderingKey("k").send("earlier").id();
        node.queue(to).orderingKey("k").sendAll(List.of("running", "later"));
        long running = receiver.receive(to, 1, HOUR).get(0).id();

        var move = store.worker().transact(session -> {
            store.leasing().exchange(session, MessageRows.read(session, List.of(running)), List.of(), List.of());
            return startMove(node, earlier);
        });
        move.join();

        assertThat(received(node)).containsExactly("earlier");
    }

    @Test
    void aLaterMessageThatWasLockedGivesWayOnceItIsFree(Cluster cluster) {
        Node node = cluster.start();
        long earlier = node.queue(from).orderingKey("k").send("earlier").id();
        long later = node.queue(to).orderingKey("k").send("later").id();
        unblockAll(node);

        moveWhileLocked(cluster, node, earlier, later).join();

        assertThat(received(node)).containsExactly("earlier");
    }

    @Test
    void aHeadThatStaysLockedIsReportedAndTheOtherKeysTakeTheirPlaces(Cluster cluster) throws SQLException {
        Node node = cluster.start();
        node.queue(from).orderingKey("stuck").send("earlier of stuck");
        long earlier = node.queue(from).orderingKey("z").send("earlier").id();
        long stuck = node.queue(to).orderingKey("stuck").send("later of stuck").id();
        long later = node.queue(to).orderingKey("z").send("later").id();
        unblockAll(node);

        cluster.whileLocked(
                stuck,
                () -> assertThat(moveWhileLocked(cluster, node, earlier, later))
                        .failsWithin(PATIENCE)
                        .withThrowableThat()
                        .withMessageContaining(
                                "Messages were moved to " + to + ", but its message " + stuck + " stayed locked"));

        assertThat(received(node)).contains("earlier").doesNotContain("later");
    }

    private CompletableFuture<Long> moveWhileLocked(Cluster cluster, Node node, long moving, long locked) {
        return assertDoesNotThrow(() -> cluster.whileLocked(locked, () -> startMove(node, moving)));
    }

    /** Returns once the move has committed, which is before the call ends. */
    private CompletableFuture<Long> startMove(Node node, long moving) {
        var operator = inBackground(() -> node.admin().move(MessageFilter.inQueue(from), to));
        await().until(() -> node.find(moving).queue().equals(to));
        return operator;
    }

    /** Leaves the first message of each key waiting and unstarted. */
    private void unblockAll(Node node) {
        Store store = node.bean(Store.class);
        List<Long> tokens = node.bean(QueueReceiver.class).receive(to, 10, HOUR).stream()
                .map(lease -> store.worker()
                        .call(session -> MessageRows.read(session, List.of(lease.id()))
                                .get(0)
                                .token()))
                .toList();
        store.worker().change(session -> store.leases().handBack(session, tokens));
    }

    private List<String> received(Node node) {
        return node.bean(QueueReceiver.class).receive(to, 10, HOUR).stream()
                .map(lease -> lease.payload(String.class))
                .toList();
    }
}
