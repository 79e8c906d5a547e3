package dev.txqueue.benchmarks.peer;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Shop;

/** DBOS in its fastest form: the caller's thread runs the workflow, with no queue between. It calls nothing outside. */
public final class DbosContender implements Contender {

    private final DBOS dbos;
    private final Checkout checkout;

    public DbosContender(Shop shop) {
        // These defaults start no admin server and have no key for the hosted Conductor.
        dbos = new DBOS(DBOSConfig.defaults("shop").withDataSource(shop.pool()));
        checkout = dbos.registerProxy(Checkout.class, new ThreeSteps(dbos, shop));
    }

    @Override
    public void send(Order order, Route route) {
        checkout.run(order);
    }

    @Override
    public void startWorkers() {
        dbos.launch();
    }

    @Override
    public void close() {
        dbos.shutdown();
    }

    public interface Checkout {
        void run(Order order);
    }

    public record ThreeSteps(DBOS dbos, Shop shop) implements Checkout {

        @Override
        @Workflow
        public void run(Order order) {
            dbos.runStep(() -> {}, "reserve");
            dbos.runStep(() -> {}, "charge");
            dbos.runStep(() -> shop.handle(order), "ship");
        }
    }
}
