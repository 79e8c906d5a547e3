package dev.txqueue.brokers;

import dev.txqueue.DeadLetter;
import dev.txqueue.Finding;
import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueStats;
import java.util.List;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** A running Spring Boot application. */
record Service(ConfigurableApplicationContext context) implements AutoCloseable {

    @EnableAutoConfiguration
    static class Application {}

    /** @param beans classes or instances */
    @SuppressWarnings("unchecked")
    static Service start(List<String> settings, Object... beans) {
        ApplicationContextInitializer<GenericApplicationContext> registration = context -> {
            for (Object bean : beans) {
                if (bean instanceof Class<?> type) {
                    context.registerBean(type);
                } else {
                    context.registerBean((Class<Object>) bean.getClass(), () -> bean);
                }
            }
        };
        return new Service(new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(registration)
                .properties(settings.toArray(String[]::new))
                .run());
    }

    Outbox outbox() {
        return context.getBean(Outbox.class);
    }

    QueueAdmin admin() {
        return context.getBean(QueueAdmin.class);
    }

    void inTransaction(Runnable work) {
        context.getBean(TransactionTemplate.class).executeWithoutResult(status -> work.run());
    }

    /** The messages that are neither done nor dead. */
    long unfinished(String queue) {
        QueueStats stats = admin().stats(queue);
        return stats.ready() + stats.scheduled() + stats.blocked() + stats.running();
    }

    List<Finding> findings(Finding.Kind kind) {
        return context.getBean(QueueHealth.class).findings().stream()
                .filter(finding -> finding.kind() == kind)
                .toList();
    }

    Finding awaitFinding(Finding.Kind kind) {
        return Services.await()
                .until(() -> findings(kind), found -> !found.isEmpty())
                .get(0);
    }

    void awaitDrained(String queue) {
        Services.await().until(() -> unfinished(queue) == 0);
    }

    List<DeadLetter> awaitDeadLetters(String queue, int count) {
        return Services.await().until(() -> admin().deadLetters(queue, 100), letters -> letters.size() >= count);
    }

    @Override
    public void close() {
        context.close();
    }
}
