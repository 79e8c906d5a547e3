package dev.txqueue.delivery;

import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueStats;
import dev.txqueue.autoconfigure.TxQueueAutoConfiguration;
import dev.txqueue.databases.TestDatabase;
import java.time.Duration;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ApplicationContext;

/** Starts applications that share one new database and use the queue {@code q}. */
final class Nodes {

    private final TestDatabase database = TestDatabase.create();

    TestDatabase database() {
        return database;
    }

    /** A node with these {@code txqueue.defaults}, on top of quick polls and retries. */
    ApplicationContextRunner node(String... settings) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class,
                        TransactionAutoConfiguration.class,
                        JacksonAutoConfiguration.class,
                        TxQueueAutoConfiguration.class))
                .withPropertyValues(database.properties())
                .withPropertyValues(
                        "spring.datasource.hikari.maximum-pool-size=4",
                        "txqueue.worker.poll-interval=100ms",
                        "txqueue.worker.shutdown-timeout=200ms",
                        "txqueue.defaults.retry.initial-delay=10ms")
                .withPropertyValues(
                        Stream.of(settings).map(s -> "txqueue.defaults." + s).toArray(String[]::new));
    }

    ApplicationContextRunner node(Recorder listener, String... settings) {
        return node(settings).withBean(Recorder.class, () -> listener);
    }

    static Outbox outbox(ApplicationContext node) {
        return node.getBean(Outbox.class);
    }

    static QueueAdmin admin(ApplicationContext node) {
        return node.getBean(QueueAdmin.class);
    }

    static QueueStats stats(ApplicationContext node) {
        return admin(node).stats("q");
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofSeconds(45)).pollInterval(Duration.ofMillis(25));
    }

    static void awaitDrained(ApplicationContext node) {
        await().until(() -> stats(node), s -> s.ready() + s.scheduled() + s.blocked() + s.running() == 0);
    }
}
