package dev.txqueue.autoconfigure.settings;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.broker.RecordReader;
import dev.txqueue.internal.broker.kafka.KafkaPublisher;
import dev.txqueue.internal.broker.kafka.KafkaReader;
import dev.txqueue.internal.broker.kafka.KafkaSettings;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** Connects one relay or inbox with copies of the settings of the application's Kafka factories. */
record KafkaClient(BrokerClients clients, String setting) {

    static final String ADVICE = "Add the dependency spring-boot-starter-kafka.";

    Callable<Publisher> publisher(String queue, String topic, Duration timeout, long maxPayload) {
        check(topic);
        Supplier<ProducerFactory<?, ?>> factory = bean(ProducerFactory.class);
        return () -> KafkaPublisher.connect(
                KafkaSettings.producer(factory.get().getConfigurationProperties(), queue, timeout, maxPayload),
                topic,
                timeout);
    }

    RecordReader.Connector reader(String queue, String topic, @Nullable String group, int batchSize) {
        check(topic);
        String ownGroup = group != null ? group : defaultGroup(queue);
        Supplier<ConsumerFactory<?, ?>> factory = bean(ConsumerFactory.class);
        return positions -> new KafkaReader(
                KafkaSettings.consumer(factory.get().getConfigurationProperties(), queue, ownGroup, batchSize),
                topic,
                positions);
    }

    /** Whoever shares a group shares the records, so neither the application's group nor the queue's name will do. */
    private String defaultGroup(String queue) {
        String application = clients.applicationName();
        if (application == null) {
            throw new TxQueueSetupException(
                    setting + " has no consumer group.",
                    "Set spring.application.name, or " + setting + ".kafka-group.");
        }
        return application + "." + queue;
    }

    private void check(String topic) {
        Setting.check(
                setting + ".kafka-topic",
                topic,
                topic.matches("[a-zA-Z0-9._-]{1,249}"),
                "must be up to 249 letters, digits, dots, hyphens and underscores");
    }

    @SuppressWarnings("unchecked") // a class literal has no type arguments
    private <T> Supplier<T> bean(Class<? super T> type) {
        return (Supplier<T>) clients.bean(type, setting, ADVICE);
    }
}
