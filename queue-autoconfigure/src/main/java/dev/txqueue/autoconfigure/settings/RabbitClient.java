package dev.txqueue.autoconfigure.settings;

import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.broker.RecordReader;
import dev.txqueue.internal.broker.rabbit.AmqpLimits;
import dev.txqueue.internal.broker.rabbit.RabbitPublisher;
import dev.txqueue.internal.broker.rabbit.RabbitReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;

/** Connects one relay or inbox through the application's RabbitMQ connection factory. */
record RabbitClient(BrokerClients clients, String setting) {

    static final String ADVICE =
            "Add the dependency spring-boot-starter-rabbitmq, or spring-boot-starter-amqp before Spring Boot 4.2.";

    /** Leaves room for the prefix of the inbox's lock. */
    private static final int QUEUE_BYTES = 240;

    Callable<Publisher> publisher(String queue, String exchange, @Nullable String routingKey, Duration timeout) {
        check("rabbit-exchange", exchange, AmqpLimits.NAME_BYTES);
        check("rabbit-routing-key", Objects.requireNonNullElse(routingKey, ""), AmqpLimits.NAME_BYTES);
        Supplier<AbstractConnectionFactory> factory = clients.bean(AbstractConnectionFactory.class, setting, ADVICE);
        RabbitPublisher.Target target = new RabbitPublisher.Target(exchange, routingKey, queue);
        return () -> RabbitPublisher.connect(factory.get(), target, timeout);
    }

    RecordReader.Connector reader(String queue, int batchSize) {
        check("rabbit-queue", queue, QUEUE_BYTES);
        Supplier<AbstractConnectionFactory> factory = clients.bean(AbstractConnectionFactory.class, setting, ADVICE);
        return positions -> new RabbitReader(factory.get(), queue, batchSize, positions);
    }

    private void check(String key, String name, int limit) {
        Setting.check(
                setting + "." + key,
                name,
                name.getBytes(StandardCharsets.UTF_8).length <= limit,
                "must be at most " + limit + " bytes");
    }
}
