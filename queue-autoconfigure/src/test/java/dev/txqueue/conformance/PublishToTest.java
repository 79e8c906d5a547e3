package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.Delivery;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageSummary;
import dev.txqueue.Priority;
import dev.txqueue.PublishTo;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** The nodes' multicaster hands events to other threads, as many applications set it to. */
@OnEveryDatabase(beans = PublishToTest.Subscribers.class, settings = "topics.keyed=keyed")
class PublishToTest {

    @PublishTo(value = "orders", orderingKey = "orderId") // the key is a Spring expression on the event
    record OrderShipped(String orderId) {}

    @PublishTo(value = "${topics.keyed}", dedupKey = "'k-' + id", headers = "{tenant: tenant, absent: null}")
    sealed interface Keyed {}

    record Paid(long id, String tenant) implements Keyed {}

    @PublishTo(value = "timed", delay = "delay", at = "at", ttl = "'1h'", priority = "'HIGH'", group = "'g'")
    record Timed(Duration delay, OffsetDateTime at) {}

    @PublishTo(value = "wrong", orderingKey = "orderID")
    record NoSuchProperty(String orderId) {}

    @PublishTo(value = "wrong", dedupKey = "#{id")
    record Unparsable(String id) {}

    @PublishTo(value = "wrong", delay = "seconds")
    record NoUnit(int seconds) {}

    @PublishTo("${no.such.topic}")
    record NoTopic(int id) {}

    @Test
    void anEventSharesItsPublishersTransactionAndStillReachesSpringsListeners(Node node) {
        node.transaction().executeWithoutResult(status -> {
            node.context().publishEvent(new OrderShipped("undone"));
            status.setRollbackOnly();
        });
        node.transaction().executeWithoutResult(status -> node.context().publishEvent(new OrderShipped("kept")));
        node.context().publishEvent(new OrderShipped("alone"));
        node.awaitDrained("shipping");

        assertThat(node.seen().on("shipping")).containsExactlyInAnyOrder("kept as kept", "alone as alone");
        assertThat(node.seen().await("spring", 3)).containsExactlyInAnyOrder("undone", "kept", "alone");
    }

    @Test
    void aSupertypesAnnotationGivesKeysAndHeaders(Node node) {
        node.context().publishEvent(new Paid(7, "acme"));
        node.context().publishEvent(new Paid(7, "a duplicate"));
        node.awaitDrained("keyed-copy");

        assertThat(node.seen().on("keyed-copy")).containsExactly(Map.of("tenant", "acme"));
    }

    @Test
    void expressionsGiveTheTimePriorityAndGroup(Node node) {
        OffsetDateTime at = OffsetDateTime.parse("2100-01-01T00:00Z");

        node.context().publishEvent(new Timed(Duration.ofDays(1), null));
        node.context().publishEvent(new Timed(null, at));

        List<MessageSummary> waiting = node.admin()
                .browse(MessageFilter.inQueue("timed-copy"), null, 10)
                .messages();
        assertThat(node.stats("timed-copy").scheduled()).isEqualTo(2);
        assertThat(waiting).extracting(MessageSummary::dueAt).contains(at.toInstant());
        assertThat(waiting).allSatisfy(message -> {
            assertThat(message.priority()).isEqualTo(Priority.HIGH);
            assertThat(message.group()).isEqualTo("g");
        });
    }

    @Test
    void aWrongExpressionIsRefusedByNameAndLeavesTheTransactionUsable(Node node) {
        Map<Object, String> problems = Map.of(
                new NoSuchProperty("a"), "orderingKey = \"orderID\"",
                new Unparsable("a"), "dedupKey = \"#{id\"",
                new NoUnit(5), "not a Duration",
                new NoTopic(1), "no.such.topic",
                new OrderShipped(null), "gave null",
                new Timed(Duration.ofDays(1), OffsetDateTime.now()), "at = ");

        node.transaction().executeWithoutResult(status -> {
            problems.forEach((event, problem) -> assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.context().publishEvent(event))
                    .withMessageContainingAll(event.getClass().getName(), problem));
            node.effects().write("wrong", "kept");
        });

        assertThat(node.effects().of("wrong")).containsExactly("kept");
        assertThat(node.stats("wrong").dead()).isZero();
    }

    record Subscribers(Seen seen) {

        @Bean
        static SimpleApplicationEventMulticaster applicationEventMulticaster() {
            SimpleApplicationEventMulticaster multicaster = new SimpleApplicationEventMulticaster();
            multicaster.setTaskExecutor(new SimpleAsyncTaskExecutor());
            return multicaster;
        }

        @EventListener
        void inSpring(OrderShipped event) {
            seen.add("spring", event.orderId());
        }

        @QueueListener(value = "shipping", topic = "orders")
        void on(OrderShipped event, Delivery delivery) {
            seen.add("shipping", event.orderId() + " as " + delivery.orderingKey());
        }

        @QueueListener(value = "keyed-copy", topic = "keyed")
        void on(Keyed event, Delivery delivery) {
            seen.add("keyed-copy", delivery.headers());
        }

        @QueueListener(value = "timed-copy", topic = "timed")
        void on(Timed event) {}
    }
}
