package dev.txqueue.docs;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CallResult;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.StepFailedException;
import dev.txqueue.Workflow;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Variant;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The workflow of docs/workflows.md. */
class WorkflowExamplesTest {

    record Order(long id, List<String> lines) {}

    record Payment(String reference) {}

    record Approval(String by) {}

    record Print(Order order) {}

    record Label(String code) {}

    record Parcel(String line) {}

    record Receipt(String label, long parcels) {
        static Receipt declined() {
            return new Receipt("declined", 0);
        }
    }

    record Stock(Effects effects) {
        void reserve(Order order) {
            effects.write("stock", "reserved " + order.id());
        }

        void release(Order order) {
            effects.write("stock", "released " + order.id());
        }
    }

    static class Gateway {
        Payment charge(Order order, String idempotencyKey) {
            if (order.lines().isEmpty()) {
                throw new DeadLetterException("Nothing to pay for");
            }
            return new Payment(idempotencyKey);
        }
    }

    static class Shop {
        private final Gateway gateway = new Gateway();
        private final Outbox outbox;
        private final Stock stock;

        Shop(Outbox outbox, Effects effects) {
            this.outbox = outbox;
            this.stock = new Stock(effects);
        }

        @QueueListener("checkout")
        Receipt checkout(Order order, Workflow flow) {
            flow.transactionalStep("reserve", () -> stock.reserve(order));
            try {
                flow.step("charge", Payment.class, () -> gateway.charge(order, "order-" + order.id()));
            } catch (StepFailedException e) {
                flow.transactionalStep("release", () -> stock.release(order));
                return Receipt.declined();
            }
            if (flow.awaitSignal("approved", Approval.class, Duration.ofDays(3)).isEmpty()) {
                flow.transactionalStep("escalate", () -> outbox.send("reviews", order));
                flow.awaitSignal("approved", Approval.class);
            }
            Label label = flow.call("label", outbox.queue("labels"), new Print(order), Label.class);
            List<CallResult<Parcel>> packed =
                    flow.callAll("pack", outbox.queue("packing"), order.lines(), Parcel.class);
            return new Receipt(
                    label.code(), packed.stream().filter(CallResult::succeeded).count());
        }

        @QueueListener("labels")
        Label print(Print job) {
            return new Label("label " + job.order().id());
        }

        @QueueListener("packing")
        Parcel pack(String line) {
            return new Parcel(line);
        }
    }

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    @Test
    void anOrderIsPackedOnceApprovedAndADeclinedOneIsReleased() {
        Node node = cluster.start(Shop.class);
        Outbox outbox = node.outbox();
        Order order = new Order(17, List.of("teapot", "mug"));
        Approval approval = new Approval("Ada");

        outbox.queue("checkout").dedupKey("order-17").send(order);
        boolean found = outbox.signal("checkout", "order-17", "approved", approval);

        assertThat(found).isTrue();
        await().until(() -> node.handled("checkout", "acked") == 1);
        assertThat(node.sent("packing")).isEqualTo(2);
        assertThat(outbox.queue("checkout").request(new Order(18, List.of()), Receipt.class, Patience.PATIENCE))
                .succeedsWithin(Patience.PATIENCE)
                .isEqualTo(Receipt.declined());
        assertThat(node.effects().of("stock")).containsExactly("released 18", "reserved 17", "reserved 18");
    }
}
