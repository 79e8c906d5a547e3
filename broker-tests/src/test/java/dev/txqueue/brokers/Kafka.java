package dev.txqueue.brokers;

import dev.txqueue.databases.KafkaServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

final class Kafka implements Broker {

    private static final int PARTITIONS = 3;

    private final KafkaServer server;

    Kafka() throws IOException {
        server = new KafkaServer(
                Path.of("target", "kafka-" + ProcessHandle.current().pid()), Services.JVM_FLAGS);
    }

    @Override
    public List<String> connection() {
        return List.of(
                "spring.kafka.bootstrap-servers=" + server.address(), "spring.kafka.consumer.heartbeat-interval=500ms");
    }

    @Override
    public String relay(String queue, String channel) {
        return "txqueue.relay." + queue + ".kafka-topic=" + channel;
    }

    @Override
    public String inbox(String queue, String channel) {
        return "txqueue.inbox." + queue + ".kafka-topic=" + channel;
    }

    @Override
    public void create(String channel) throws Exception {
        create(channel, Map.of("max.message.bytes", Integer.toString(TOO_LARGE - 1)));
    }

    void create(String topic, Map<String, String> settings) throws Exception {
        try (Admin admin = Admin.create(client())) {
            admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1).configs(settings)))
                    .all()
                    .get();
        }
    }

    @Override
    public void send(String channel, List<Record> records) throws Exception {
        List<ProducerRecord<byte[], byte[]>> raw = new ArrayList<>();
        for (Record record : records) {
            ProducerRecord<byte[], byte[]> next =
                    new ProducerRecord<>(channel, bytes(record.key()), bytes(record.body()));
            record.headers().forEach((name, value) -> next.headers().add(name, bytes(value)));
            raw.add(next);
        }
        sendRaw(raw);
    }

    @Override
    public void delete(String channel) throws Exception {
        try (Admin admin = Admin.create(client())) {
            admin.deleteTopics(List.of(channel)).all().get();
            Services.await().until(() -> !admin.listTopics().names().get().contains(channel));
        }
    }

    /** Does what the broker does to a group that has had no member for offsets.retention.minutes. */
    void expireOffsets(String topic, String queue) throws Exception {
        try (Admin admin = Admin.create(client())) {
            admin.deleteConsumerGroupOffsets(Services.NAME + "." + queue, Set.copyOf(partitions(topic)))
                    .all()
                    .get();
        }
    }

    void sendRaw(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
        Map<String, Object> settings = new HashMap<>(client());
        // A new topic may refuse the first batch, while it has no leader, and take the second.
        settings.put("max.in.flight.requests.per.connection", 1);
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (Future<?> receipt : records.stream().map(producer::send).toList()) {
                receipt.get();
            }
        }
    }

    @Override
    public List<Record> read(String channel, int count) {
        return readRaw(channel, count).stream().map(Kafka::record).toList();
    }

    List<ConsumerRecord<String, String>> readRaw(String topic, int count) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(client(), new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(partitions(topic));
            consumer.seekToBeginning(partitions(topic));
            Services.await().until(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
                return records.size() >= count;
            });
        }
        return records;
    }

    @Override
    public boolean isAcknowledged(String channel, String queue) throws Exception {
        try (Admin admin = Admin.create(client())) {
            long committed = admin
                    .listConsumerGroupOffsets(Services.NAME + "." + queue)
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .entrySet()
                    .stream()
                    .filter(entry -> entry.getKey().topic().equals(channel))
                    .mapToLong(entry -> entry.getValue().offset())
                    .sum();
            Map<TopicPartition, OffsetSpec> ends =
                    partitions(channel).stream().collect(Collectors.toMap(it -> it, it -> OffsetSpec.latest()));
            return committed
                    == admin.listOffsets(ends).all().get().values().stream()
                            .mapToLong(end -> end.offset())
                            .sum();
        }
    }

    @Override
    public void kill() {
        server.kill();
    }

    @Override
    public void restart() {
        server.restart();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private Map<String, Object> client() {
        return Map.of("bootstrap.servers", server.address(), "fetch.max.wait.ms", 50);
    }

    private static List<TopicPartition> partitions(String topic) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    private static Record record(ConsumerRecord<String, String> record) {
        Map<String, String> headers = new HashMap<>();
        record.headers().forEach(it -> headers.put(it.key(), new String(it.value(), StandardCharsets.UTF_8)));
        return new Record(record.key(), headers, record.value());
    }

    private static byte @Nullable [] bytes(@Nullable String text) {
        return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    }
}
