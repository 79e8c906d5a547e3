package dev.txqueue.internal.broker.kafka;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetterException;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.PublishFailures;
import dev.txqueue.internal.broker.Publisher;
import dev.txqueue.internal.handler.UnavailableException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/** A producer of the relay's own, for one Kafka topic. */
public final class KafkaPublisher implements Publisher {

    private final Producer<String, byte[]> producer;
    private final String topic;
    private final Duration timeout;

    private KafkaPublisher(Map<String, Object> settings, String topic, Duration timeout) {
        this.producer = new KafkaProducer<>(settings);
        this.topic = topic;
        this.timeout = timeout;
    }

    /** Throws unless the cluster answers and has the topic. */
    public static Publisher connect(Map<String, Object> settings, String topic, Duration timeout) {
        KafkaPublisher publisher = new KafkaPublisher(settings, topic, timeout);
        try {
            publisher.producer.partitionsFor(topic);
            return publisher;
        } catch (RuntimeException e) {
            publisher.close();
            throw e;
        }
    }

    @Override
    public Map<Integer, Throwable> publish(List<OutgoingRecord> records) {
        Map<Integer, Throwable> failures = new HashMap<>();
        List<Future<?>> receipts = new ArrayList<>(records.size());
        int answered = 0;
        try {
            for (OutgoingRecord record : records) {
                Future<?> receipt = producer.send(record(record));
                receipts.add(receipt);
                // A send that found no metadata or buffer has failed already, and each further one would wait as long.
                if (receipt.isDone()) {
                    await(receipt);
                }
            }
            for (; answered < records.size(); answered++) {
                Throwable failure = await(receipts.get(answered));
                if (failure != null) {
                    failures.put(answered, failure);
                }
            }
        } catch (ExecutionException | TimeoutException | InterruptedException | RuntimeException e) {
            boolean stopped = e instanceof InterruptedException || e instanceof InterruptException;
            Throwable unavailable = new UnavailableException(stopped ? null : e);
            for (int i = answered; i < records.size(); i++) {
                if (i >= receipts.size() || !isConfirmed(receipts.get(i))) {
                    failures.put(i, unavailable);
                }
            }
        }
        return failures;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    private ProducerRecord<String, byte[]> record(OutgoingRecord record) {
        ProducerRecord<String, byte[]> sent = new ProducerRecord<>(topic, record.key(), record.body());
        record.headersFor(topic)
                .forEach((name, value) -> sent.headers().add(name, value.getBytes(StandardCharsets.UTF_8)));
        return sent;
    }

    /** Returns the failure of this record alone, or null if it is confirmed. Throws the failure of the cluster. */
    private @Nullable Throwable await(Future<?> receipt)
            throws ExecutionException, TimeoutException, InterruptedException {
        try {
            receipt.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            return null;
        } catch (TimeoutException e) {
            throw PublishFailures.silence(timeout);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            if (cause instanceof RecordTooLargeException
                    || cause instanceof RecordBatchTooLargeException
                    || cause instanceof InvalidRecordException) {
                return new DeadLetterException("Kafka refused the message: " + cause.getMessage(), cause);
            }
            // The plain class is what the records get that shared a batch with an invalid one.
            if (cause.getClass() == KafkaException.class) {
                return new UnavailableException(null);
            }
            throw e;
        }
    }

    private static boolean isConfirmed(Future<?> receipt) {
        try {
            return receipt.get(0, TimeUnit.NANOSECONDS) != null;
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            return false;
        }
    }
}
