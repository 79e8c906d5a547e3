package dev.txqueue.autoconfigure.settings;

import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.policy.QueuePolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * Everything under {@code txqueue}.
 *
 * @param defaults Settings of every queue.
 * @param queues Settings of single queues by name, which override the defaults key by key.
 * @param relay Queues by name whose messages are sent on to Kafka or RabbitMQ.
 * @param inbox Queues by name that are filled from Kafka or RabbitMQ.
 * @param maxPayloadSize Largest encoded payload, reply or checkpoint.
 */
@ConfigurationProperties(prefix = "txqueue", ignoreUnknownFields = false)
public record TxQueueProperties(
        @DefaultValue Schema schema,
        @DefaultValue Worker worker,
        @DefaultValue Metrics metrics,
        @DefaultValue @NestedConfigurationProperty WebProperties web,
        @DefaultValue @NestedConfigurationProperty QueueProperties defaults,
        @DefaultValue Map<String, QueueProperties> queues,
        @DefaultValue Map<String, RelayProperties> relay,
        @DefaultValue Map<String, InboxProperties> inbox,
        @DefaultValue("8MB") DataSize maxPayloadSize) {

    /** Half of what PostgreSQL can return of one value as text. */
    private static final DataSize MAX_PAYLOAD = DataSize.ofMegabytes(256);

    public TxQueueProperties {
        Setting.check(
                "txqueue.max-payload-size",
                maxPayloadSize,
                maxPayloadSize.toBytes() > 0 && maxPayloadSize.compareTo(MAX_PAYLOAD) <= 0,
                "must be between 1B and 256MB");
    }

    public QueuePolicies policies() {
        QueuePolicy base = defaults.over(QueueProperties.BUILT_IN, "txqueue.defaults");
        Map<String, QueuePolicy> named = new HashMap<>();
        queues.forEach((queue, settings) -> named.put(queue, settings.over(base, "txqueue.queues." + queue)));
        return new QueuePolicies(base, Map.copyOf(named));
    }

    /**
     * Where the tables are, and who makes them.
     *
     * @param mode Whether to migrate the schema at start-up, or only to check that it is current.
     * @param name Name of the schema that holds TxQueue's tables, or their prefix on MariaDB and MySQL.
     */
    public record Schema(
            @DefaultValue("migrate") Mode mode,
            @DefaultValue("txqueue") String name) {

        public Schema {
            name = name.strip();
            Setting.check(
                    "txqueue.schema.name",
                    name,
                    name.matches("[a-z_][a-z0-9_]{0,39}"),
                    "must be up to 40 lower-case letters, digits and underscores, and not start with a digit");
        }

        /** What start-up does about the schema. */
        public enum Mode {
            /** Create or upgrade it. */
            MIGRATE,
            /** Run no DDL, and stop unless it is current. */
            VALIDATE
        }
    }

    /**
     * This node's workers.
     *
     * @param enabled Whether this node runs listeners, cron and upkeep. If not, it only sends and subscribes.
     * @param pollInterval Longest wait between two looks at the database when idle. Commits wake workers at once.
     * @param shutdownTimeout How long running deliveries get to finish before they are told to stop.
     */
    public record Worker(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("1s") Duration pollInterval,
            @DefaultValue("20s") Duration shutdownTimeout) {

        public Worker {
            Setting.positive("txqueue.worker.poll-interval", pollInterval);
            Setting.notNegative("txqueue.worker.shutdown-timeout", shutdownTimeout);
        }
    }

    /**
     * The gauges.
     *
     * @param sampleInterval How often the depth and age of each queue are read from the database.
     */
    public record Metrics(@DefaultValue("10s") Duration sampleInterval) {

        public Metrics {
            Setting.positive("txqueue.metrics.sample-interval", sampleInterval);
        }
    }
}
