package dev.txqueue.sample;

import dev.txqueue.QueueListener;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** A subscriber with one listener for all types. Its insert commits with the ack, so no entry is written twice. */
@Component
class Timeline {

    private final JdbcClient jdbc;

    Timeline(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @QueueListener(value = "timeline", topic = "orders")
    @Transactional
    public void append(OrderEvent event) {
        jdbc.sql("INSERT INTO timeline (order_id, entry) VALUES (?, ?)")
                .params(event.orderId(), event.getClass().getSimpleName())
                .update();
    }

    public List<String> of(long orderId) {
        return jdbc.sql("SELECT entry FROM timeline WHERE order_id = ? ORDER BY position")
                .param(orderId)
                .query((row, number) -> row.getString("entry"))
                .list();
    }
}
