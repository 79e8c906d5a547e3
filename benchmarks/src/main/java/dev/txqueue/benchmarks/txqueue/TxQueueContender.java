package dev.txqueue.benchmarks.txqueue;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueReceiver;
import dev.txqueue.Recurrence;
import dev.txqueue.Subscription;
import dev.txqueue.benchmarks.contender.BootApplication;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import dev.txqueue.benchmarks.contender.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** TxQueue as an application uses it: the starter, annotated listeners and default settings. */
public final class TxQueueContender implements Contender {

    private static final Supplier<String> LARGE_NOTE = SingletonSupplier.of(() -> {
        byte[] noise = new byte[5_000_000 / 4 * 3];
        new Random(1).nextBytes(noise);
        return Base64.getEncoder().encodeToString(noise);
    })::obtain;

    private final Shop shop;
    private final ConfigurableApplicationContext context;
    private final Outbox outbox;
    private final Listener listener;
    private final boolean watched;
    private final List<Subscription> subscriptions;

    /** A group may have spent its permits in an earlier round on the same database, so each round has its own. */
    private final String groupPrefix = "group-" + Tally.now() + "-";

    private @Nullable Operator operator;
    private @Nullable Receivers receivers;

    public TxQueueContender(Setup setup, Shop shop) {
        this.shop = shop;
        listener = setup.listener();
        Map<String, String> properties = new HashMap<>(setup.properties());
        if (setup.listener() == Listener.NONE) {
            properties.put("txqueue.worker.enabled", "false");
        }
        watched = setup.listener() == Listener.WATCHED || setup.listener() == Listener.TRACED;
        if (watched) {
            properties.putAll(Operator.SETTINGS);
        }
        if (listener.servesHttp()) {
            properties.putAll(ApiClient.SETTINGS);
        }
        List<String> own = listener == Listener.TRACED
                ? List.of(BootApplication.TXQUEUE, BootApplication.TRACING)
                : List.of(BootApplication.TXQUEUE);
        context = BootApplication.start(shop, own, properties, beans -> Listeners.register(setup, shop, beans));
        outbox = context.getBean(Outbox.class);
        subscriptions = context.getBean(QueueAdmin.class).subscriptions();
        if (listener != Listener.NONE && !listener.receivesByHand()) {
            context.stop();
        }
    }

    @Override
    public void load(List<Order> orders, Route route) {
        switch (route.kind()) {
            case PLAIN -> outbox.queue(route.queue()).sendAll(orders);
            case PUBLISH ->
                outbox.topic(route.queue())
                        .sendAll(orders.stream()
                                .filter(order -> order.index() % route.spread() == 0)
                                .toList());
            default -> outbox.queue(route.queue()).sendAll(orders, (to, order) -> withOptions(to, order, route));
        }
    }

    @Override
    public long place(Order order, Route route) {
        if (route.kind() != Route.Kind.REQUEST) {
            return shop.place(order, () -> send(order, route));
        }
        // A request cannot be part of a transaction.
        long start = Tally.now();
        send(order, route);
        return start;
    }

    @Override
    public void send(Order order, Route route) {
        switch (route.kind()) {
            case PLAIN -> outbox.send(route.queue(), order);
            case PUBLISH -> outbox.publish(route.queue(), order);
            case LARGE -> outbox.send(route.queue(), order.withNote(LARGE_NOTE.get()));
            case DEALT ->
                outbox.send(subscriptions.get(order.index() % route.spread()).queue(), order);
            case HTTP -> new ApiClient(port()).send(route.queue(), order, route.spread());
            case SQL ->
                shop.jdbc()
                        .queryForList(
                                "SELECT id FROM txqueue.send(?, ?, type => 'Order')",
                                route.queue(),
                                JsonMapper.shared().writeValueAsString(order));
            case REQUEST ->
                outbox.queue(route.queue())
                        .request(order, Integer.class, Duration.ofMinutes(1))
                        .thenRun(() -> shop.handle(order));
            case SIGNAL ->
                Assert.state(
                        outbox.signal(route.queue(), key(order, route), Features.SIGNAL, order),
                        "No workflow has the signal's key");
            default -> withOptions(outbox.queue(route.queue()), order, route).send(order);
        }
    }

    private Destination withOptions(Destination to, Order order, Route route) {
        String key = key(order, route);
        return switch (route.kind()) {
            case ORDERING_KEY -> to.orderingKey(key);
            case GROUP -> to.group(groupPrefix + key);
            case EXPIRED -> to.ttl(Duration.ofMillis(1));
            case DEDUP_KEY -> to.dedupKey(key);
            case DEBOUNCE -> to.debounce(key, Duration.ofHours(1));
            default -> throw lacks(route.toString());
        };
    }

    private static String key(Order order, Route route) {
        return "key-" + order.index() % route.spread();
    }

    @Override
    public void schedule(String queue, Instant first) {
        outbox.queue(queue)
                .schedule("daily", Recurrence.fixedRate(Duration.ofDays(1)).from(first), Order.of(0));
    }

    @Override
    public long redrive() {
        return context.getBean(QueueAdmin.class).redriveAll(Route.ORDERS);
    }

    @Override
    public long purge() {
        return context.getBean(QueueAdmin.class).purge(Route.ORDERS);
    }

    @Override
    public void startWorkers() {
        context.start();
        if (listener == Listener.RECEIVER) {
            receivers = Receivers.of(context.getBean(QueueReceiver.class), shop);
        } else if (listener.servesHttp()) {
            ApiClient api = new ApiClient(port());
            receivers = new Receivers(() -> api.receiveAndAck(listener == Listener.HTTP ? 1 : Setup.AT_A_TIME, shop));
        }
        if (watched) {
            operator = new Operator(port());
        }
    }

    private int port() {
        return requireNonNull(((WebServerApplicationContext) context).getWebServer())
                .getPort();
    }

    @Override
    public void close() {
        try (context) {
            if (receivers != null) {
                receivers.close();
            }
            if (operator != null) {
                operator.close();
            }
        }
    }
}
