package dev.txqueue.internal.broker.kafka;

import static org.apache.kafka.clients.CommonClientConfigs.CLIENT_ID_CONFIG;
import static org.apache.kafka.clients.CommonClientConfigs.METADATA_RECOVERY_STRATEGY_CONFIG;
import static org.apache.kafka.clients.CommonClientConfigs.RECONNECT_BACKOFF_MAX_MS_CONFIG;
import static org.apache.kafka.clients.CommonClientConfigs.RECONNECT_BACKOFF_MS_CONFIG;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.util.unit.DataSize;

/** The application's Kafka settings, copied without whatever could lose or reorder a message. */
public final class KafkaSettings {

    /** The most with which Kafka keeps an idempotent producer's order. */
    private static final int IN_FLIGHT = 5;

    /** Room for a record's key and headers. */
    private static final long OVERHEAD = DataSize.ofMegabytes(1).toBytes();

    private static final long DEFAULT_BUFFER = DataSize.ofMegabytes(32).toBytes();

    private KafkaSettings() {}

    public static Map<String, Object> producer(
            Map<String, Object> application, String queue, Duration timeout, long maxPayload) {
        Map<String, Object> settings = copy(application, "txqueue-relay-" + queue);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.RETRIES_CONFIG, Integer.MAX_VALUE);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, IN_FLIGHT);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout.toMillis());
        settings.put(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, false);
        settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, StringSerializer.class);
        settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        // The client refuses a record that is over either of these. Only the topic's own limit should count.
        long buffer = Long.parseLong(settings.getOrDefault(ProducerConfig.BUFFER_MEMORY_CONFIG, DEFAULT_BUFFER)
                .toString()
                .strip());
        long largest = Math.max(maxPayload + OVERHEAD, DEFAULT_BUFFER);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Math.toIntExact(largest));
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, Math.max(buffer, largest));
        // The setting is a class or its name.
        if (String.valueOf(settings.get(ProducerConfig.PARTITIONER_CLASS_CONFIG))
                .contains(RoundRobinPartitioner.class.getName())) {
            settings.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
        }
        return settings;
    }

    public static Map<String, Object> consumer(Map<String, Object> application, String queue, String group, int batch) {
        Map<String, Object> settings = copy(application, "txqueue-inbox-" + queue);
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        // A topic made for a reader has the broker's default partitions, and adding more later moves its keys.
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, batch);
        settings.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        settings.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        return settings;
    }

    private static Map<String, Object> copy(Map<String, Object> application, String client) {
        Map<String, Object> settings = new HashMap<>(application);
        settings.merge(CLIENT_ID_CONFIG, client, (own, ours) -> own + "-" + ours);
        // These three keep the client from filling the log in an outage. A new client takes its place in the end.
        settings.putIfAbsent(METADATA_RECOVERY_STRATEGY_CONFIG, "none");
        settings.putIfAbsent(RECONNECT_BACKOFF_MS_CONFIG, 1_000);
        settings.putIfAbsent(RECONNECT_BACKOFF_MAX_MS_CONFIG, 10_000);
        return settings;
    }
}
