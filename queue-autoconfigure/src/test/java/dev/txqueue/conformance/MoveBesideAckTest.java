package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.MessageFilter;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.store.MessageRows;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class MoveBesideAckTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void anAckThatIsUnderWayDoesNotHandItsKeyPastAnEarlierMessageThatIsMovedIn(Node node) {
        Store store = node.bean(Store.class);
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        long earlier = node.queue("from").orderingKey("k").send("earlier").id();
        node.queue("to").orderingKey("k").sendAll(List.of("running", "later"));
        long running = receiver.receive("to", 1, HOUR).get(0).id();

        var move = store.worker().transact(session -> {
            store.leasing().exchange(session, MessageRows.read(session, List.of(running)), List.of(), List.of());
            var operator = inBackground(() -> node.admin().move(MessageFilter.inQueue("from"), "to"));
            await().until(() -> node.find(earlier).queue().equals("to"));
            return operator;
        });
        move.join();

        assertThat(receiver.receive("to", 10, HOUR))
                .map(lease -> lease.payload(String.class))
                .containsExactly("earlier");
    }
}
