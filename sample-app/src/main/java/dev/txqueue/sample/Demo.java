package dev.txqueue.sample;

import dev.txqueue.sample.PaymentProvider.Card;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.stereotype.Component;

/** Gives the log something to show: a commit, a rollback, a retry, a dead letter and a long job. */
@Component
@ConditionalOnBooleanProperty("shop.demo")
class Demo implements ApplicationRunner {

    private static final Logger log = LoggerFactory.getLogger(Demo.class);

    private final Orders orders;
    private final SalesReport report;

    Demo(Orders orders, SalesReport report) {
        this.orders = orders;
        this.report = report;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        place(new NewOrder("teapot", 1, Card.GOOD));
        place(new NewOrder("samovar", 1, Card.GOOD));
        place(new NewOrder("mug", 4, Card.FLAKY));
        place(new NewOrder("teapot", 2, Card.DECLINED));
        report.request(30);
    }

    private void place(NewOrder request) {
        try {
            Order order = orders.place(request);
            log.info("COMMIT: order {} and its messages, with a {} card", order.id(), request.card());
        } catch (UnavailableProductException e) {
            log.info("ROLLBACK: {}, so there is no order and no message", e.getMessage());
        }
    }
}
