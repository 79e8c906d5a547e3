package dev.txqueue.benchmarks.peer;

import static java.util.Objects.requireNonNull;

import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.txqueue.KafkaBeans;
import dev.txqueue.internal.broker.BrokerHeaders;
import dev.txqueue.internal.broker.kafka.KafkaSettings;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import tools.jackson.databind.json.JsonMapper;

/** A producer with the relay's settings and no database. Its records are as large as the relay's, and ready-made. */
public final class KafkaProducerContender implements Contender {

    private static final byte[] BODY = JsonMapper.shared().writeValueAsBytes(Order.of(0));
    private static final byte[] ID = "1y2p0ij32e8e7-hmbd3k2l9c-100000".getBytes(StandardCharsets.UTF_8);
    private static final byte[] TYPE = "Order".getBytes(StandardCharsets.UTF_8);

    private final String topic;
    private final Producer<String, byte[]> producer;

    public KafkaProducerContender(Setup setup) {
        topic = requireNonNull(setup.properties().get(KafkaBeans.TOPIC));
        Map<String, Object> application =
                KafkaBeans.settings(requireNonNull(setup.properties().get(KafkaBeans.SERVER)));
        producer = new KafkaProducer<>(KafkaSettings.producer(application, "orders", Duration.ofSeconds(30), 0));
        producer.partitionsFor(topic);
    }

    /** Waits for no confirmation; {@link #close} does. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the scenario counts what the topic holds
    public void load(List<Order> orders) {
        for (int i = 0; i < orders.size(); i++) {
            ProducerRecord<String, byte[]> record = new ProducerRecord<>(topic, BODY);
            record.headers().add(BrokerHeaders.ID, ID).add(BrokerHeaders.TYPE, TYPE);
            producer.send(record);
        }
    }

    @Override
    public long place(Order order) {
        throw new UnsupportedOperationException("A plain producer has no business transaction");
    }

    @Override
    public void startWorkers() {
        throw new UnsupportedOperationException("A plain producer has no workers");
    }

    @Override
    public void close() {
        producer.close();
    }
}
