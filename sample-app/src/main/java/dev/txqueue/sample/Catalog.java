package dev.txqueue.sample;

import dev.txqueue.PublishTo;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Publishes a domain event with Spring alone. The event's annotation takes it to a topic, in the same transaction. */
@Service
class Catalog {

    @PublishTo("products")
    record PriceChanged(String product) {}

    private final JdbcClient jdbc;
    private final ApplicationEventPublisher events;

    Catalog(JdbcClient jdbc, ApplicationEventPublisher events) {
        this.jdbc = jdbc;
        this.events = events;
    }

    @Transactional
    public void changePrice(String product, int cents) {
        if (jdbc.sql("UPDATE products SET price_cents = ? WHERE name = ?")
                        .params(cents, product)
                        .update()
                == 0) {
            throw new UnavailableProductException("The shop sells no " + product);
        }
        events.publishEvent(new PriceChanged(product));
    }

    public int priceOf(String product) {
        return jdbc.sql("SELECT price_cents FROM products WHERE name = ?")
                .param(product)
                .query(Integer.class)
                .single();
    }
}
