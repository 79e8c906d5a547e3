package dev.txqueue.benchmarks.peer;

import dev.txqueue.benchmarks.contender.BootApplication;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import io.namastack.outbox.Outbox;
import io.namastack.outbox.OutboxProcessingScheduler;
import io.namastack.outbox.annotation.OutboxHandler;
import java.util.List;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;

/** namastack-outbox on JDBC, polling without a pause and deleting what is complete. */
public final class NamastackContender implements Contender {

    /** It reads all of a key's records with one query, so shared keys are faster than its default of one for each. */
    private static final int KEYS = 100;

    private static final Map<String, String> SETTINGS = Map.of(
            "namastack.outbox.polling.batch-size", Integer.toString(KEYS),
            "namastack.outbox.polling.fixed.interval", "1ms",
            "namastack.outbox.processing.delete-completed-records", "true",
            "namastack.outbox.processing.stop-on-first-failure", "false",
            "namastack.outbox.processing.executor-core-pool-size", Integer.toString(Setup.PEER_THREADS),
            "namastack.outbox.processing.executor-max-pool-size", Integer.toString(Setup.PEER_THREADS),
            "namastack.outbox.multicaster.enabled", "false");

    private final Shop shop;
    private final ConfigurableApplicationContext context;
    private final Outbox outbox;
    private final OutboxProcessingScheduler scheduler;

    public NamastackContender(Shop shop) {
        this.shop = shop;
        context = BootApplication.start(
                shop,
                List.of(BootApplication.NAMASTACK),
                SETTINGS,
                beans -> beans.registerBean(Handler.class, () -> new Handler(shop)));
        outbox = context.getBean(Outbox.class);
        scheduler = context.getBean(OutboxProcessingScheduler.class);
        scheduler.stop();
    }

    @Override
    public void load(List<Order> orders) {
        shop.inTransaction(() -> orders.forEach(order -> outbox.schedule(order, "key-" + order.index() % KEYS)));
    }

    @Override
    public void startWorkers() {
        scheduler.start();
    }

    @Override
    public void close() {
        context.close();
    }

    public record Handler(Shop shop) {

        @OutboxHandler
        public void handle(Order order) {
            shop.handle(order);
        }
    }
}
