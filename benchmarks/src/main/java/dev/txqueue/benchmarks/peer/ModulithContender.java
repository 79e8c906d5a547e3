package dev.txqueue.benchmarks.peer;

import dev.txqueue.benchmarks.contender.BootApplication;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.event.TransactionalEventListener;

/** Spring Modulith's event publication registry on JDBC, deleting what is complete. */
public final class ModulithContender implements Contender {

    private final Shop shop;
    private final HeldExecutor executor;
    private final ConfigurableApplicationContext context;

    public ModulithContender(Setup setup, Shop shop) {
        this.shop = shop;
        HeldExecutor held = new HeldExecutor(setup.listener());
        executor = held;
        Map<String, String> properties = Map.of("spring.modulith.events.completion-mode", "delete");
        context = BootApplication.start(shop, List.of(BootApplication.MODULITH), properties, beans -> {
            beans.registerBean("handlers", Executor.class, () -> held);
            beans.registerBean(Handler.class, () -> new Handler(shop));
        });
    }

    @Override
    public void load(List<Order> orders) {
        shop.inTransaction(() -> orders.forEach(context::publishEvent));
    }

    @Override
    public long place(Order order) {
        return shop.place(order, () -> context.publishEvent(order));
    }

    @Override
    public void startWorkers() {
        executor.release();
    }

    @Override
    public void close() {
        executor.stop();
        context.close();
    }

    static class Handler {

        private final Shop shop;

        Handler(Shop shop) {
            this.shop = shop;
        }

        /** An {@code @ApplicationModuleListener} less its transaction, which the workloads do not need. */
        @Async("handlers")
        @TransactionalEventListener
        public void handle(Order order) {
            shop.handle(order);
        }
    }
}
