package dev.txqueue.internal.broker.kafka;

import dev.txqueue.internal.broker.IncomingRecord;
import dev.txqueue.internal.broker.RecordReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;

/** A consumer of the inbox's own, for one Kafka topic. */
public final class KafkaReader implements RecordReader {

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(30);

    private final Consumer<byte[], byte[]> consumer;
    private final String topic;
    private long checkAt = System.nanoTime();
    private boolean unacknowledged;

    public KafkaReader(Map<String, Object> settings, String topic) {
        this.consumer = new KafkaConsumer<>(settings);
        this.topic = topic;
        consumer.subscribe(List.of(topic));
    }

    @Override
    public List<IncomingRecord> poll(Duration wait) {
        if (System.nanoTime() - checkAt >= 0) {
            // A poll says nothing of a cluster that is down, or has moved. This asks it a question.
            consumer.committed(Set.of(new TopicPartition(topic, 0)), MAX_SILENCE);
            checkAt = System.nanoTime() + MAX_SILENCE.toNanos();
        }
        List<IncomingRecord> arrivals = new ArrayList<>();
        consumer.poll(wait).forEach(record -> arrivals.add(arrival(record)));
        unacknowledged |= !arrivals.isEmpty();
        return arrivals;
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

    private static IncomingRecord arrival(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new LinkedHashMap<>();
        record.headers()
                .forEach(header ->
                        headers.put(header.key(), header.value() == null ? "" : IncomingRecord.text(header.value())));
        // A topic that is deleted and made again uses its offsets again, but at other times.
        String position = record.topic() + ":" + record.partition() + ":" + record.offset() + ":" + record.timestamp();
        return new IncomingRecord(
                position,
                null,
                record.key() == null ? null : IncomingRecord.text(record.key()),
                headers,
                record.value());
    }
}
