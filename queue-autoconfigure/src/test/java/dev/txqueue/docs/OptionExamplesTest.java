package dev.txqueue.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.LimitedGroup;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The manual's examples of debouncing, bulk options and groups' pauses. */
class OptionExamplesTest {

    record Reindex(long productId) {}

    record OrderEvent(String id, String orderId) {}

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    private final Node node = cluster.start();
    private final Outbox outbox = node.outbox();
    private final QueueAdmin admin = node.admin();

    @Test
    void debounce() {
        outbox.queue("reindex").debounce("product-17", Duration.ofSeconds(5)).send(new Reindex(17));

        assertThat(outbox.cancel("reindex", "product-17")).isEqualTo(CancelResult.CANCELLED);
    }

    @Test
    void optionsForEachMessage() {
        List<OrderEvent> events = List.of(new OrderEvent("e1", "order-1"), new OrderEvent("e2", "order-2"));

        outbox.topic("orders")
                .sendAll(events, (to, event) -> to.orderingKey(event.orderId()).dedupKey(event.id()));

        assertThat(admin.deadLetters("orders", 9)).map(DeadLetter::orderingKey).containsExactly("order-1", "order-2");
    }

    @Test
    void pausingAGroup() {
        admin.pauseGroup("exports", "acme"); // until resumed
        admin.pauseGroup("exports", "globex", Duration.ofHours(1));
        admin.resumeGroup("exports", "acme");

        assertThat(admin.limitedGroups("exports", null, 9))
                .map(LimitedGroup::group)
                .containsExactly("globex");
    }
}
