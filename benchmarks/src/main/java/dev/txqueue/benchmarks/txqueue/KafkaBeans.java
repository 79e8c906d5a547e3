package dev.txqueue.benchmarks.txqueue;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Shop;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** What an application needs in order to relay to Kafka, and the settings that it shares with the plain producer. */
public final class KafkaBeans {

    public static final String TOPIC = "txqueue.relay.orders.kafka-topic";
    public static final String SERVER = "spring.kafka.bootstrap-servers";

    private KafkaBeans() {}

    public static Map<String, Object> settings(String server) {
        return Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, server);
    }

    static void register(Shop shop, GenericApplicationContext beans) {
        String server = beans.getEnvironment().getRequiredProperty(SERVER);
        beans.registerBean(ProducerFactory.class, () -> new DefaultKafkaProducerFactory<>(settings(server)));
        beans.registerBean(Counter.class, () -> new Counter(shop));
    }

    /** Tallies each message as the relay starts on it. */
    record Counter(Shop shop) implements DeliveryInterceptor {

        private static final Order ANY = Order.of(0);

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            aroundBatch(List.of(delivery), invocation);
        }

        @Override
        public void aroundBatch(List<Delivery> deliveries, Invocation invocation) throws Throwable {
            deliveries.forEach(delivery -> shop.handle(ANY));
            invocation.proceed();
        }
    }
}
