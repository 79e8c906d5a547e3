package dev.txqueue.internal.broker.kafka;

import dev.txqueue.internal.broker.IncomingRecord;
import dev.txqueue.internal.broker.RecordReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;

/** A consumer of the inbox's own, for one Kafka topic. */
public final class KafkaReader implements RecordReader {

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(30);

    private final Consumer<byte[], byte[]> consumer;
    private final Map<String, Object> settings;
    private final String topic;
    private final Supplier<Map<String, String>> storedPositions;
    private final Map<String, String> positions = new HashMap<>();
    private Uuid topicId = Uuid.ZERO_UUID;
    private long checkAt = System.nanoTime();
    private boolean unacknowledged;

    public KafkaReader(Map<String, Object> settings, String topic, Supplier<Map<String, String>> storedPositions) {
        this.consumer = new KafkaConsumer<>(settings);
        this.settings = settings;
        this.topic = topic;
        this.storedPositions = storedPositions;
        consumer.subscribe(List.of(topic), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                resume(partitions);
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
        });
    }

    @Override
    public Batch poll(Duration wait) throws IOException {
        if (System.nanoTime() - checkAt >= 0) {
            // A poll says nothing of a missing topic, or of a cluster that is down or has moved.
            if (consumer.partitionsFor(topic, MAX_SILENCE).isEmpty()) {
                throw new IOException("Kafka has no topic '" + topic + "'");
            }
            consumer.committed(Set.of(new TopicPartition(topic, 0)), MAX_SILENCE);
            checkAt = System.nanoTime() + MAX_SILENCE.toNanos();
        }
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(wait);
        List<IncomingRecord> records = new ArrayList<>(polled.count());
        polled.forEach(record -> records.add(incoming(record)));
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> ofPartition = polled.records(partition);
            reach(partition, ofPartition.get(ofPartition.size() - 1).offset() + 1);
        }
        Batch batch = new Batch(records, Map.copyOf(positions));
        positions.clear();
        unacknowledged |= !records.isEmpty();
        return batch;
    }

    @Override
    public void acknowledge() {
        try {
            if (unacknowledged) {
                consumer.commitSync(PATIENCE);
                unacknowledged = false;
            }
        } catch (RetriableException | RebalanceInProgressException | CommitFailedException ignored) {
            // The next poll rejoins the group and the next call commits. What comes again meanwhile is a duplicate.
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(PATIENCE));
    }

    /** Starts each partition at the group's offset or the stored one, whichever is later. Either may be missing. */
    private void resume(Collection<TopicPartition> partitions) {
        if (partitions.isEmpty()) {
            return;
        }
        topicId = readTopicId();
        Map<String, String> stored = storedPositions.get();
        Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions), MAX_SILENCE);
        for (TopicPartition partition : partitions) {
            long ours = Long.parseLong(stored.getOrDefault(source(partition), "-1"));
            OffsetAndMetadata ofGroup = committed.get(partition);
            long groups = ofGroup == null ? -1 : ofGroup.offset();
            if (ours > groups) {
                consumer.seek(partition, ours);
                unacknowledged = true;
            } else if (groups > ours) {
                reach(partition, groups);
            }
        }
    }

    private Uuid readTopicId() {
        Admin admin = Admin.create(settings);
        try {
            DescribeTopicsOptions options = new DescribeTopicsOptions().timeoutMs((int) MAX_SILENCE.toMillis());
            return admin.describeTopics(List.of(topic), options)
                    .allTopicNames()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .values()
                    .iterator()
                    .next()
                    .topicId();
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /** Without the topic's id, an offset could be taken for one in a later topic of the same name, and skip records. */
    private void reach(TopicPartition partition, long nextOffset) {
        if (!Uuid.ZERO_UUID.equals(topicId)) {
            positions.put(source(partition), Long.toString(nextOffset));
        }
    }

    private String source(TopicPartition partition) {
        return "kafka:" + topic + ":" + topicId + ":" + partition.partition();
    }

    private static IncomingRecord incoming(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new LinkedHashMap<>();
        record.headers()
                .forEach(header ->
                        headers.put(header.key(), header.value() == null ? "" : IncomingRecord.text(header.value())));
        // A topic that is deleted and made again uses its offsets again, but at other times.
        String position = record.topic() + ":" + record.partition() + ":" + record.offset() + ":" + record.timestamp();
        return new IncomingRecord(
                position,
                record.topic(),
                null,
                null,
                record.key() == null ? null : IncomingRecord.text(record.key()),
                headers,
                record.value());
    }
}
