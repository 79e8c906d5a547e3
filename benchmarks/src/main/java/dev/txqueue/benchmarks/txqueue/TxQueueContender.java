package dev.txqueue.benchmarks.txqueue;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.benchmarks.contender.BootApplication;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** TxQueue as an application uses it: the starter, annotated listeners and default settings. */
public final class TxQueueContender implements Contender {

    private static final String QUEUE = "orders";
    private static final String MODULITH = "org.springframework.modulith";

    private final Shop shop;
    private final ConfigurableApplicationContext context;
    private final Outbox outbox;
    private final boolean watched;
    private @Nullable Operator operator;

    public TxQueueContender(Setup setup, Shop shop) {
        this.shop = shop;
        Map<String, String> properties = new HashMap<>(setup.properties());
        if (setup.listener() == Listener.NONE) {
            properties.put("txqueue.worker.enabled", "false");
        }
        watched = setup.listener() == Listener.WATCHED || setup.listener() == Listener.TRACED;
        if (watched) {
            properties.putAll(Operator.SETTINGS);
        }
        List<String> foreign =
                setup.listener() == Listener.TRACED ? List.of(MODULITH) : List.of(MODULITH, BootApplication.TRACING);
        context = BootApplication.start(shop, foreign, properties, beans -> register(setup.listener(), shop, beans));
        outbox = context.getBean(Outbox.class);
        if (setup.listener() != Listener.NONE) {
            context.stop();
        }
    }

    private static void register(Listener listener, Shop shop, GenericApplicationContext beans) {
        switch (listener) {
            case NONE -> {}
            case EMPTY, WATCHED, TRACED, INSERT -> beans.registerBean(Plain.class, () -> new Plain(shop));
            case INSERT_IN_TRANSACTION -> beans.registerBean(ExactlyOnce.class, () -> new ExactlyOnce(shop));
            case INSERT_BATCH -> beans.registerBean(Batch.class, () -> new Batch(shop));
            case RELAY -> KafkaBeans.register(shop, beans);
            case MANY_QUEUES ->
                IntStream.range(0, Setup.IDLE_QUEUES)
                        .forEach(i -> beans.registerBean("idle" + i, OwnQueue.class, () -> new OwnQueue(shop)));
        }
    }

    @Override
    public void load(List<Order> orders) {
        outbox.queue(QUEUE).sendAll(orders);
    }

    @Override
    public void loadKeyed(List<Order> orders, int keys) {
        shop.inTransaction(() -> orders.forEach(order ->
                outbox.queue(QUEUE).orderingKey("key-" + order.index() % keys).send(order)));
    }

    @Override
    public long place(Order order) {
        return shop.place(order, () -> outbox.send(QUEUE, order));
    }

    @Override
    public void startWorkers() {
        context.start();
        if (watched) {
            operator = new Operator(context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
        }
    }

    @Override
    public void close() {
        try (context) {
            if (operator != null) {
                operator.close();
            }
        }
    }

    record Plain(Shop shop) {

        @QueueListener(QUEUE)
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

        @QueueListener(QUEUE)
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

        @QueueListener(value = QUEUE, batchSize = Setup.BATCH_SIZE)
        @Transactional
        public void handle(List<Order> orders) {
            shop.handleAll(orders);
        }
    }
}
