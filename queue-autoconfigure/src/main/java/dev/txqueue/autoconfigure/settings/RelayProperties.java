package dev.txqueue.autoconfigure.settings;

import static java.util.Objects.requireNonNullElse;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.relay.RelaySettings;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where a queue's messages are sent on to.
 *
 * @param topic TxQueue topic to subscribe the queue to.
 * @param kafkaTopic Kafka topic to send to.
 * @param rabbitExchange RabbitMQ exchange to send to. With only a routing key, it is the default exchange.
 * @param rabbitRoutingKey Routing key of every message. By default it is the type name, or else the queue's name.
 * @param batchSize Most messages that are sent before waiting for the broker's confirmations.
 * @param confirmTimeout How long the broker may stay silent before it counts as down.
 */
public record RelayProperties(
        @Nullable String topic,
        @Nullable String kafkaTopic,
        @Nullable String rabbitExchange,
        @Nullable String rabbitRoutingKey,
        @DefaultValue("500") int batchSize,
        @DefaultValue("30s") Duration confirmTimeout) {

    public RelayProperties {
        topic = Setting.text(topic);
        kafkaTopic = Setting.text(kafkaTopic);
        rabbitExchange = Setting.text(rabbitExchange);
        rabbitRoutingKey = Setting.text(rabbitRoutingKey);
    }

    public boolean goesToRabbit() {
        return rabbitExchange != null || rabbitRoutingKey != null;
    }

    public RelaySettings settings(String queue, BrokerClients clients, long maxPayload) {
        String prefix = "txqueue.relay." + queue;
        Setting.destination(prefix, queue);
        Setting.destination(prefix + ".topic", topic);
        Setting.positive(prefix + ".batch-size", batchSize);
        Setting.positive(prefix + ".confirm-timeout", confirmTimeout);
        if ((kafkaTopic != null) == goesToRabbit()) {
            throw new TxQueueSetupException(
                    prefix + " must name one place to send to.",
                    "Set either kafka-topic, or rabbit-exchange or rabbit-routing-key or both.");
        }
        Callable<Publisher> connect = kafkaTopic != null
                ? clients.kafka(prefix).publisher(queue, kafkaTopic, confirmTimeout, maxPayload)
                : clients.rabbit(prefix)
                        .publisher(queue, requireNonNullElse(rabbitExchange, ""), rabbitRoutingKey, confirmTimeout);
        return new RelaySettings(queue, topic, batchSize, connect);
    }
}
