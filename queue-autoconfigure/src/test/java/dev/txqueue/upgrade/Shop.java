package dev.txqueue.upgrade;

import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.autoconfigure.TxQueueAutoConfiguration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import javax.sql.DataSource;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ClassUtils;

/** One node of an application that runs on either release. It is reached through the JDK's types, which both share. */
public final class Shop implements BiPredicate<String, String>, AutoCloseable {

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    /** @param seen takes a queue and a payload */
    public Shop(List<String> settings, BiConsumer<String, String> seen) {
        ClassLoader before = ClassUtils.overrideThreadContextClassLoader(Shop.class.getClassLoader());
        try {
            context.setClassLoader(Shop.class.getClassLoader());
            TestPropertyValues.of(settings).applyTo(context);
            context.registerBean(
                    Listeners.class, () -> new Listeners(seen, new JdbcTemplate(context.getBean(DataSource.class))));
            context.register(
                    DataSourceAutoConfiguration.class,
                    DataSourceTransactionManagerAutoConfiguration.class,
                    TransactionAutoConfiguration.class,
                    JacksonAutoConfiguration.class,
                    TxQueueAutoConfiguration.class);
            context.refresh();
        } finally {
            ClassUtils.overrideThreadContextClassLoader(before);
        }
    }

    /** Sends in a transaction, and returns whether the message was new. */
    @Override
    public boolean test(String queue, String payload) {
        Outbox outbox = context.getBean(Outbox.class);
        Destination destination = switch (queue) {
            case "billing" -> outbox.topic("orders");
            case "ordered" -> outbox.queue(queue).orderingKey("k");
            default -> outbox.queue(queue).dedupKey(payload).group("g");
        };
        return context.getBean(TransactionTemplate.class)
                .execute(status -> !destination.send(payload).duplicate());
    }

    @Override
    public void close() {
        context.close();
    }

    static class Listeners {

        private final BiConsumer<String, String> seen;
        private final JdbcTemplate jdbc;

        Listeners(BiConsumer<String, String> seen, JdbcTemplate jdbc) {
            this.seen = seen;
            this.jdbc = jdbc;
        }

        @Transactional
        @QueueListener(value = "billing", topic = "orders")
        public void bill(String order) {
            jdbc.update("INSERT INTO effect VALUES ('billing', ?)", order);
        }

        @QueueListener("ordered")
        public void follow(String order) {
            seen.accept("ordered", order);
        }

        @QueueListener("old")
        public void onOldNodes(String order) {
            seen.accept("old", order);
        }

        @QueueListener("new")
        public void onNewNodes(String order) {
            if (order.equals("bad")) {
                throw new DeadLetterException("refused");
            }
            seen.accept("new", order);
        }

        @DeadLetterListener("new")
        public void refund(String order) {
            seen.accept("refunds", order);
        }

        @QueueListener(value = "ticks", cron = "* * * * * *")
        public void tick() {
            seen.accept("ticks", "tick");
        }
    }
}
