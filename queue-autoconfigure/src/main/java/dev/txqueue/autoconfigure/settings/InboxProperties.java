package dev.txqueue.autoconfigure.settings;

import dev.txqueue.TxQueueSetupException;
import dev.txqueue.internal.broker.BrokerHeaders;
import dev.txqueue.internal.broker.RecordReader;
import dev.txqueue.internal.inbox.InboxSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where a queue is filled from.
 *
 * @param kafkaTopic Kafka topic to read.
 * @param kafkaGroup Consumer group. By default it is the application's name, a dot and the queue's name.
 * @param rabbitQueue RabbitMQ queue to read.
 * @param idHeader Header that holds the id by which duplicates are dropped. By default it is txqueue-id, where a relay put it.
 * @param typeHeader Header that holds the type name.
 * @param useCodec Whether payloads are stored through the application's PayloadCodec, or as they came.
 * @param batchSize Most records that are stored in one transaction.
 */
public record InboxProperties(
        @Nullable String kafkaTopic,
        @Nullable String kafkaGroup,
        @Nullable String rabbitQueue,
        @Nullable String idHeader,
        @DefaultValue(BrokerHeaders.TYPE) String typeHeader,
        @DefaultValue("true") boolean useCodec,
        @DefaultValue("250") int batchSize) {

    /** The largest prefetch that AMQP can ask for. */
    private static final int MAX_BATCH = 65_535;

    public InboxProperties {
        kafkaTopic = Setting.text(kafkaTopic);
        kafkaGroup = Setting.text(kafkaGroup);
        rabbitQueue = Setting.text(rabbitQueue);
        idHeader = Setting.text(idHeader);
        typeHeader = typeHeader.strip();
    }

    public InboxSettings settings(String queue, BrokerClients clients) {
        String prefix = "txqueue.inbox." + queue;
        Setting.destination(prefix, queue);
        Setting.check(
                prefix + ".batch-size",
                batchSize,
                batchSize > 0 && batchSize <= MAX_BATCH,
                "must be between 1 and " + MAX_BATCH);
        RecordReader.Connector connect;
        if (kafkaTopic != null && rabbitQueue == null) {
            connect = clients.kafka(prefix).reader(queue, kafkaTopic, kafkaGroup, batchSize);
        } else if (rabbitQueue != null && kafkaTopic == null && kafkaGroup == null) {
            connect = clients.rabbit(prefix).reader(rabbitQueue, batchSize);
        } else {
            throw new TxQueueSetupException(
                    prefix + " must name one place to read from.",
                    "Set either kafka-topic, with kafka-group if you like, or rabbit-queue.");
        }
        return new InboxSettings(queue, idHeader, typeHeader, useCodec, connect);
    }
}
