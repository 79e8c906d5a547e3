package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Destination;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.QueueListener;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.annotation.Isolation;

/** {@code sendAll} with options for each message gives what a loop of sends would. */
@OnEveryDatabase(beans = BulkOptionsTest.Listeners.class)
class BulkOptionsTest {

    record Event(String id, String order) {}

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void duplicatesAreFoundAmongEarlierSendsAndWithinTheList(Isolation isolation, Node node) {
        Destination queue = node.queue("keys " + isolation);
        long earlier = queue.dedupKey("b").send("earlier").id();

        List<SendResult> results = node.transaction(isolation)
                .execute(open -> queue.sendAll(
                        List.of("c", "b", "none", "a", "c", "none"),
                        (to, key) -> key.equals("none") ? to : to.dedupKey(key)));

        assertThat(results).map(SendResult::duplicate).containsExactly(false, true, false, false, true, false);
        assertThat(results.get(1).id()).isEqualTo(earlier);
        assertThat(results.get(4).id()).isEqualTo(results.get(0).id());
        assertThat(results.stream().filter(it -> !it.duplicate()).map(SendResult::id))
                .isSorted();
        assertThat(queue.dedupKey("a").send("later"))
                .isEqualTo(new SendResult(results.get(3).id(), true));
    }

    @Test
    void eachSubscriberGetsEachKeysMessagesInOrder(Node node) {
        List<Event> events = IntStream.range(0, 60)
                .mapToObj(i -> new Event("e" + i, "order-" + i % 3))
                .toList();

        node.outbox()
                .topic("orders")
                .sendAll(events, (to, event) -> to.orderingKey(event.order()).dedupKey(event.id()));

        for (String queue : List.of("billing", "warehouse")) {
            assertThat(node.seen().await(queue, 60).stream()
                            .map(Event.class::cast)
                            .collect(Collectors.groupingBy(Event::order)))
                    .isEqualTo(events.stream().collect(Collectors.groupingBy(Event::order)));
        }
    }

    @Test
    void eachMessageKeepsItsOwnOptions(Node node) {
        List<SendResult> results = node.queue("options")
                .header("all", "yes")
                .sendAll(
                        List.of(0, 1),
                        (to, n) -> n == 0
                                ? to.priority(Priority.HIGH).header("own", "0")
                                : to.group("g").delay(Duration.ofHours(1)));

        assertThat(results)
                .map(it -> node.find(it.id()))
                .extracting(
                        MessageDetails::state, MessageDetails::priority, MessageDetails::group, MessageDetails::headers)
                .containsExactly(
                        tuple(MessageState.READY, Priority.HIGH, null, Map.of("all", "yes", "own", "0")),
                        tuple(MessageState.SCHEDULED, Priority.NORMAL, "g", Map.of("all", "yes")));
    }

    @Test
    void oneBadOptionRefusesAllAndLeavesTheTransactionUsable(Node node) {
        node.transaction().executeWithoutResult(open -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.queue("refused").sendAll(List.of("k", ""), Destination::orderingKey))
                    .withMessageContaining("orderingKey");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.queue("refused").sendAll(List.of("k"), (to, key) -> null))
                    .withMessageContaining("must return a destination");
            node.outbox().send("refused", "fine");
        });

        assertThat(node.admin()
                        .browse(MessageFilter.inQueue("refused"), null, 9)
                        .messages())
                .hasSize(1);
    }

    record Listeners(Seen seen) {

        @QueueListener(value = "billing", topic = "orders")
        void bill(Event event) {
            seen.add("billing", event);
        }

        @QueueListener(value = "warehouse", topic = "orders")
        void pack(Event event) {
            seen.add("warehouse", event);
        }
    }
}
