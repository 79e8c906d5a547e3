package dev.txqueue.sample;

import dev.txqueue.Delivery;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.Recurrence;
import java.time.ZoneId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A schedule for each customer, which comes and goes with the customer's row. */
@Service
class Customers {

    record SendNewsletter(String customer) {}

    private static final Logger log = LoggerFactory.getLogger(Customers.class);

    private final JdbcClient jdbc;
    private final Outbox outbox;

    Customers(JdbcClient jdbc, Outbox outbox) {
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    /** Saving a customer again keeps the next newsletter, or moves it if the zone has changed. */
    @Transactional
    public void save(String name, ZoneId zone) {
        jdbc.sql("INSERT INTO customers VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET zone = excluded.zone")
                .params(name, zone.getId())
                .update();
        outbox.queue("newsletters")
                .schedule("weekly-" + name, Recurrence.cron("0 8 * * MON", zone), new SendNewsletter(name));
    }

    /** Returns whether there was such a customer. */
    @Transactional
    public boolean delete(String name) {
        jdbc.sql("DELETE FROM customers WHERE name = ?").param(name).update();
        return outbox.unschedule("newsletters", "weekly-" + name);
    }

    @QueueListener("newsletters")
    void send(SendNewsletter job, Delivery tick) {
        log.info("Mailed {} the newsletter of {}", job.customer(), tick.scheduledAt());
    }
}
