package dev.txqueue.benchmarks.txqueue;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.RetryLaterException;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** The beans for each kind of {@link Listener}. */
final class Listeners {

    private Listeners() {}

    static void register(Setup setup, Shop shop, GenericApplicationContext beans) {
        switch (setup.listener()) {
            case NONE, RECEIVER, HTTP, HTTP_BATCH -> {}
            case EMPTY, WATCHED, TRACED, INSERT -> beans.registerBean(Plain.class, () -> new Plain(shop));
            case INSERT_IN_TRANSACTION -> beans.registerBean(ExactlyOnce.class, () -> new ExactlyOnce(shop));
            case INSERT_BATCH -> beans.registerBean(Batch.class, () -> new Batch(shop));
            case RELAY -> KafkaBeans.register(shop, beans);
            case MANY_QUEUES ->
                IntStream.range(0, Setup.IDLE_QUEUES)
                        .forEach(i -> beans.registerBean("idle" + i, OwnQueue.class, () -> new OwnQueue(shop)));
            case SUBSCRIBERS -> subscribers(setup, shop, beans);
            case NEIGHBOURS -> {
                beans.registerBean(Plain.class, () -> new Plain(shop));
                subscribers(setup, shop, beans);
            }
            case FEATURES -> {
                beans.registerBean(Plain.class, () -> new Plain(shop));
                beans.registerBean(Features.class, () -> new Features(shop, beans.getBean(Outbox.class)));
            }
            case SLOW, FAIL, RETRY_LATER, DEAD_LETTER ->
                beans.registerBean(Troubled.class, () -> new Troubled(shop, setup.listener()));
        }
    }

    private static void subscribers(Setup setup, Shop shop, GenericApplicationContext beans) {
        int count = Integer.parseInt(requireNonNull(setup.properties().get(Setup.SUBSCRIBERS)));
        IntStream.range(0, count)
                .forEach(i -> beans.registerBean("subscriber" + i, Subscriber.class, () -> new Subscriber(shop)));
    }

    record Plain(Shop shop) {

        @QueueListener(Route.ORDERS)
        void handle(Order order) {
            shop.handle(order);
        }
    }

    record OwnQueue(Shop shop) {

        @QueueListener("idle-${random.uuid}")
        void handle(Order order) {
            shop.handle(order);
        }
    }

    static class ExactlyOnce {

        private final Shop shop;

        ExactlyOnce(Shop shop) {
            this.shop = shop;
        }

        @QueueListener(Route.ORDERS)
        @Transactional
        public void handle(Order order) {
            shop.handle(order);
        }
    }

    static class Batch {

        private final Shop shop;

        Batch(Shop shop) {
            this.shop = shop;
        }

        @QueueListener(value = Route.ORDERS, batchSize = Setup.BATCH_SIZE)
        @Transactional
        public void handle(List<Order> orders) {
            shop.handleAll(orders);
        }
    }

    record Subscriber(Shop shop) {

        @QueueListener(value = "subscriber-${random.uuid}", topic = Route.ORDERS)
        void handle(Order order) {
            shop.handle(order);
        }
    }

    record Troubled(Shop shop, Listener trouble) {

        @QueueListener(Route.ORDERS)
        void handle(Order order) throws InterruptedException {
            shop.handle(order);
            switch (trouble) {
                case FAIL -> throw new IllegalStateException("The warehouse does not answer");
                case RETRY_LATER -> throw new RetryLaterException(Duration.ofHours(1));
                case DEAD_LETTER -> throw new DeadLetterException("The product is no longer sold");
                default -> Thread.sleep(10);
            }
        }
    }
}
