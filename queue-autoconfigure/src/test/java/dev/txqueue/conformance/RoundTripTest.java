package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a send accepts comes back equal, wherever it is read. */
@OnEveryDatabase(beans = RoundTripTest.Listeners.class)
class RoundTripTest {

    @Test
    void typeIdsSurviveErasure(Node node) {
        List<Payment> payments = List.of(new Card("4242"), new Cash(5));

        node.queue("payments").send(payments);
        node.queue("wrapped").send(new Wrapped<>(new Cash(5)));

        assertThat(node.seen().await("payments", 1)).containsExactly(payments);
        assertThat(node.seen().await("wrapped", 1)).containsExactly(new Wrapped<>(new Cash(5)));
    }

    @Test
    void aSubtypeKeepsTheTypeArgumentsOfItsListener(Node node) {
        node.queue("results").send(new Ok<>(List.of(new Old.Stock("a"))));

        assertThat(node.seen().await("results", 1)).containsExactly(new Ok<>(List.of(new Old.Stock("a"))));
    }

    @Test
    void aNewPrimitiveHasItsDefaultInAPayloadACheckpointAReplyAndALease(Node node) {
        Stock grown = new Stock("a", 0, false);

        assertThat(node.queue("stock").request(new Old.Stock("a"), Stock.class, PATIENCE))
                .succeedsWithin(PATIENCE)
                .isEqualTo(grown);
        assertThat(node.seen().await("stock", 2)).containsExactly(grown, grown);

        node.queue("pulled").send(new Old.Stock("a"));
        assertThat(node.bean(QueueReceiver.class).receive("pulled", 1, PATIENCE))
                .singleElement()
                .satisfies(lease -> assertThat(lease.payload(Stock.class)).isEqualTo(grown))
                .satisfies(lease -> assertThat(lease.ack()).isTrue());
    }

    @Test
    void whatCannotComeBackIsRefusedAtTheSend(Node node) {
        Object tree = com.fasterxml.jackson.databind.node.JsonNodeFactory.instance
                .objectNode()
                .put("a", 1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.queue("refused").sendAll(List.of("sound", new Wrapped<>(tree))))
                .withMessageContaining("Jackson 2");
        assertThat(node.stats("refused").ready()).isZero();
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(Card.class), @JsonSubTypes.Type(Cash.class)})
    interface Payment {}

    record Card(String number) implements Payment {}

    record Cash(int amount) implements Payment {}

    record Wrapped<T>(T value) {}

    sealed interface Result<T> {}

    record Ok<V>(V value) implements Result<V> {}

    interface Old {
        record Stock(String item) {}
    }

    record Stock(String item, int count, boolean urgent) {}

    record Listeners(Seen seen) {
        @QueueListener("payments")
        void payments(List<Payment> payments) {
            seen.add("payments", payments);
        }

        @QueueListener("wrapped")
        void wrapped(Wrapped<Payment> wrapped) {
            seen.add("wrapped", wrapped);
        }

        @QueueListener("results")
        void result(Result<List<Old.Stock>> result) {
            seen.add("results", result);
        }

        @QueueListener("stock")
        Old.Stock stock(Stock stock, Delivery delivery) {
            seen.add("stock", stock);
            delivery.checkpoint(new Old.Stock(stock.item()));
            seen.add("stock", delivery.lastCheckpoint(Stock.class).orElseThrow());
            return new Old.Stock(stock.item());
        }
    }
}
