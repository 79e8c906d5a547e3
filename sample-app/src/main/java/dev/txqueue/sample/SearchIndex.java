package dev.txqueue.sample;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.sample.Catalog.PriceChanged;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Debouncing: a burst of changes to a product costs one reindex. The log stands in for a search engine. */
@Component
class SearchIndex {

    record Reindex(String product) {}

    private static final Logger log = LoggerFactory.getLogger(SearchIndex.class);

    private final Catalog catalog;
    private final Outbox outbox;

    SearchIndex(Catalog catalog, Outbox outbox) {
        this.catalog = catalog;
        this.outbox = outbox;
    }

    @QueueListener(value = "search", topic = "products")
    void changed(PriceChanged event) {
        outbox.queue("reindex").debounce(event.product(), Duration.ofSeconds(5)).send(new Reindex(event.product()));
    }

    @QueueListener("reindex")
    void reindex(Reindex job) {
        log.info("Indexed the {} at {} cents", job.product(), catalog.priceOf(job.product()));
    }
}
