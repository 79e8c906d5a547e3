package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter;
import dev.txqueue.databases.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;

class KafkaTest {

    @AutoClose
    private static Kafka kafka;

    @BeforeAll
    static void startBroker() throws IOException {
        kafka = new Kafka();
    }

    @Nested
    class Relay extends RelayContract {

        @Override
        Broker broker() {
            return kafka;
        }

        @Test
        void overridesUnsafeSettingsForItselfAlone() {
            Service shop = services.start(List.of(
                    kafka.relay("out", channel),
                    "spring.kafka.producer.acks=0",
                    "spring.kafka.producer.retries=0",
                    "spring.kafka.producer.properties.enable.idempotence=false",
                    "spring.kafka.producer.properties.max.in.flight.requests.per.connection=20",
                    "spring.kafka.producer.properties.partitioner.class=" + RoundRobinPartitioner.class.getName(),
                    "spring.kafka.producer.properties.partitioner.ignore.keys=true"));

            shop.outbox().queue("out").orderingKey("k").sendAll(numbers(10));
            // With acks=0, this one would be acked and lost.
            shop.outbox().send("out", "x".repeat(Broker.TOO_LARGE));

            assertThat(shop.awaitDeadLetters("out", 1)).hasSize(1);
            List<ConsumerRecord<String, String>> records = kafka.readRaw(channel, 10);
            assertThat(records.stream().map(ConsumerRecord::partition).distinct())
                    .hasSize(1);
            assertThat(records.stream().map(it -> it.value().replace("\"", ""))).isEqualTo(numbers(10));
            ProducerFactory<?, ?> own =
                    shop.context().getBean(KafkaTemplate.class).getProducerFactory();
            assertThat(own.getConfigurationProperties())
                    .containsEntry("acks", "0")
                    .containsEntry("value.serializer", StringSerializer.class);
        }

        @Test
        void sendsTheLargestPayloadThatSendAccepts() throws Exception {
            String roomy = channel + "-roomy";
            kafka.create(roomy, Map.of("max.message.bytes", "10000000"));
            Service shop =
                    services.start(List.of(kafka.relay("out", roomy), "spring.kafka.producer.buffer-memory=1MB"));
            String largest = "x".repeat(8 * 1024 * 1024 - 2);

            shop.outbox().queue("out").header("h", "h".repeat(60_000)).send(largest);

            shop.awaitDrained("out");
            assertThat(shop.admin().stats("out").dead()).isZero();
            assertThat(kafka.read(roomy, 1).get(0).body().length()).isEqualTo(largest.length() + 2);
        }

        @Test
        void aRecordThatACompactedTopicRefusesFailsAlone() throws Exception {
            String compacted = channel + "-compacted";
            kafka.create(compacted, Map.of("cleanup.policy", "compact"));
            Service shop = services.start(
                    List.of(kafka.relay("out", compacted), "spring.kafka.producer.properties.linger.ms=200"));

            shop.inTransaction(() -> {
                numbers(30)
                        .forEach(
                                it -> shop.outbox().queue("out").orderingKey(it).send(it));
                shop.outbox().send("out", "no key");
            });

            shop.awaitDrained("out");
            assertThat(shop.admin().deadLetters("out", 10))
                    .extracting(DeadLetter::payload)
                    .containsExactly("\"no key\"");
            assertThat(distinctBodies(kafka.read(compacted, 30))).hasSize(30);
        }
    }

    @Nested
    class Inbox extends InboxContract {

        @Override
        Broker broker() {
            return kafka;
        }

        @Test
        void takesTombstonesAndBinaryKeysWhateverTheApplicationsConsumersDo() throws Exception {
            byte[] binary = {(byte) 0xff, 0, 1};
            ProducerRecord<byte[], byte[]> tombstone = new ProducerRecord<>(channel, binary, null);
            tombstone.headers().add("binary", binary).add("empty", null);
            kafka.sendRaw(List.of(tombstone, new ProducerRecord<>(channel, binary, new byte[] {'1'})));
            Collector collector = new Collector();

            services.start(
                    List.of(
                            inbox(),
                            "spring.kafka.consumer.auto-offset-reset=latest",
                            "spring.kafka.consumer.enable-auto-commit=true"),
                    collector);

            assertThat(collector.await(2))
                    .containsExactly(
                            new Collector.Received(
                                    null,
                                    "base64:/wAB",
                                    Map.of("binary", "base64:/wAB", "empty", "", "txqueue-tombstone", "true"),
                                    "null"),
                            new Collector.Received(null, "base64:/wAB", Map.of(), "1"));
        }

        @Test
        void storesNothingAgainWhenTheGroupsOffsetsHaveExpired() throws Throwable {
            assertResumes(TestDatabase.create(), channel, () -> kafka.expireOffsets(channel, "in"));
        }

        @Test
        void readsATopicThatWasMadeAgainFromItsStart() throws Throwable {
            assertResumes(TestDatabase.h2(), channel, () -> {
                kafka.delete(channel);
                kafka.create(channel);
            });
        }

        @Test
        void dropsWhatItReadsAgainByItsPosition() throws Exception {
            TestDatabase database = TestDatabase.create();
            Collector collector = new Collector();
            kafka.send(channel, List.of(new Broker.Record("k", Map.of(), "1")));
            Service first = services.start(database, List.of(inbox()), collector);
            collector.await(1);
            first.close();
            database.jdbc().sql("DELETE FROM txqueue.inbox_position").update();
            kafka.send(channel, List.of(new Broker.Record("k", Map.of(), "2")));

            services.start(database, List.of(inbox(), "txqueue.inbox.in.kafka-group=" + channel), collector);

            assertThat(collector.awaitBodies(2)).containsExactly("1", "2");
        }
    }

    @Nested
    class EndToEnd extends EndToEndContract {

        @Override
        Broker broker() {
            return kafka;
        }
    }
}
