package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.databases.Ports;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.elasticmq.rest.sqs.SQSRestServer;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** The recipe for SQS, with the AWS SDK and ElasticMQ on loopback. */
class SqsTest {

    private static final List<String> KEYS = List.of("a", "ключ с пробелом", "k".repeat(500));
    private static final int PER_KEY = 10;

    private final int port = Ports.reserve();

    @AutoClose("stopAndWait")
    private final SQSRestServer server =
            SQSRestServerBuilder.withInterface("127.0.0.1").withPort(port).start();

    /** Everything that the SDK would otherwise look for is given. */
    @AutoClose
    private final SqsClient sqs = SqsClient.builder()
            .endpointOverride(URI.create("http://127.0.0.1:" + port))
            .region(Region.US_EAST_1)
            .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")))
            .defaultsMode(DefaultsMode.STANDARD)
            .overrideConfiguration(settings ->
                    settings.defaultProfileFile(ProfileFile.aggregator().build()))
            .httpClientBuilder(UrlConnectionHttpClient.builder()
                    .proxyConfiguration(
                            proxy -> proxy.useSystemPropertyValues(false).useEnvironmentVariablesValues(false)))
            .build();

    /** Fails a batch of new messages after SQS has taken it, as a crash before the ack would. */
    static final class LostAcks implements DeliveryInterceptor {

        final Set<Long> failed = ConcurrentHashMap.newKeySet();

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            aroundBatch(List.of(delivery), invocation);
        }

        @Override
        public void aroundBatch(List<Delivery> deliveries, Invocation invocation) throws Throwable {
            invocation.proceed();
            if (failed.addAll(deliveries.stream().map(Delivery::id).toList())) {
                throw new IOException("The ack was lost");
            }
        }
    }

    @Test
    void eachMessageArrivesOnceAndInItsKeysOrderAndOneThatSqsRefusesFailsAlone() throws Exception {
        server.waitUntilStarted();
        String url = sqs.createQueue(
                        it -> it.queueName("orders.fifo").attributes(Map.of(QueueAttributeName.FIFO_QUEUE, "true")))
                .queueUrl();
        LostAcks lostAcks = new LostAcks();
        List<Integer> numbers = IntStream.range(0, PER_KEY).boxed().toList();
        try (Services services = new Services(
                List.of("txqueue.defaults.retry.initial-delay=10ms", "txqueue.defaults.retry.max-attempts=3"))) {
            Service shop = services.start(List.of(), new SqsForwarder(sqs, url), lostAcks);
            shop.inTransaction(() -> {
                KEYS.forEach(key ->
                        shop.outbox().queue("orders-out").orderingKey(key).sendAll(numbers));
                shop.outbox().send("orders-out", new byte[] {0});
            });

            shop.awaitDrained("orders-out");
            assertThat(shop.admin().stats("orders-out").dead()).isOne();
        }

        assertThat(lostAcks.failed).isNotEmpty();
        assertThat(bodiesByGroup(url).values()).hasSameSizeAs(KEYS).containsOnly(BrokerFixture.numbers(PER_KEY));
    }

    private Map<String, List<String>> bodiesByGroup(String url) {
        Map<String, List<String>> bodies = new HashMap<>();
        List<Message> received;
        do {
            received = sqs.receiveMessage(
                            it -> it.queueUrl(url).messageSystemAttributeNames(MessageSystemAttributeName.ALL))
                    .messages();
            for (Message message : received) {
                String group = message.attributes().get(MessageSystemAttributeName.MESSAGE_GROUP_ID);
                bodies.computeIfAbsent(group, unused -> new ArrayList<>()).add(message.body());
                sqs.deleteMessage(it -> it.queueUrl(url).receiptHandle(message.receiptHandle()));
            }
        } while (!received.isEmpty());
        return bodies;
    }
}
