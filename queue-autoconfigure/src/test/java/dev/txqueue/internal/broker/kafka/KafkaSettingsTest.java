package dev.txqueue.internal.broker.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.junit.jupiter.api.Test;

class KafkaSettingsTest {

    @Test
    void anInboxNeverAsksTheBrokerToCreateItsTopic() {
        Map<String, Object> application = Map.of("bootstrap.servers", "127.0.0.1:9092");

        ConsumerConfig effective = new ConsumerConfig(KafkaSettings.consumer(application, "in", "shop.in", 1));

        assertThat(effective.getBoolean("allow.auto.create.topics")).isFalse();
    }
}
