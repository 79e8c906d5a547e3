package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter;
import dev.txqueue.QueueListener;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.inbox.Inboxes;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What an inbox does on either broker. */
abstract class InboxContract extends BrokerFixture {

    record Order(int number) {}

    static final class Orders {

        final Queue<Integer> numbers = new ConcurrentLinkedQueue<>();

        @QueueListener(value = "in", batchSize = 10)
        void take(List<Order> orders) {
            orders.forEach(order -> numbers.add(order.number()));
        }
    }

    private final Collector collector = new Collector();

    @Test
    void dropsDuplicatesByIdAndKeepsRecordsThatHaveNone() throws Exception {
        broker().send(
                        channel,
                        List.of(
                                record("k", "1", "ce_id", "a", "ce_type", "Greeting", "tenant", "acme"),
                                record("k", "2", "ce_id", "a"),
                                record("k", "3"),
                                record("k", "3"),
                                record("k", "4", "ce_id", "b")));

        Service shop = services.start(
                List.of(inbox(), "txqueue.inbox.in.id-header=ce_id", "txqueue.inbox.in.type-header=ce_type"),
                collector);

        assertThat(collector.awaitBodies(4)).containsExactly("1", "3", "3", "4");
        Collector.Received first = collector.await(1).get(0);
        assertThat(first.type()).isEqualTo("Greeting");
        assertThat(first.key()).isEqualTo("k");
        assertThat(first.headers()).containsEntry("tenant", "acme");
        shop.close();
        assertThat(broker().isAcknowledged(channel, "in")).isTrue();
    }

    @Test
    void takesKeysIdsAndHeadersThatSendWouldRefuse() throws Exception {
        String longKey = "k".repeat(600);
        String longId = "i".repeat(600);
        broker().send(
                        channel,
                        List.of(
                                record(longKey, "1", "txqueue-id", longId + "1", " odd\n", "nul\0"),
                                record(longKey, "2", "txqueue-id", longId + "1"),
                                record(longKey, "3", "txqueue-id", longId + "3", "big", "h".repeat(70_000)),
                                record(longKey, "", "txqueue-type", "bad\0type", "txqueue-expires-at", "soon"),
                                record("nul\0", "5", "txqueue-id", "nul\0", "txqueue-oversize", "many")));

        services.start(List.of(inbox()), collector);

        List<Collector.Received> received = collector.await(4);
        assertThat(received).extracting(Collector.Received::body).containsExactlyInAnyOrder("1", "3", "", "5");
        List<Collector.Received> ofLongKey =
                received.stream().filter(it -> !it.body().equals("5")).toList();
        assertThat(ofLongKey).extracting(Collector.Received::body).containsExactly("1", "3", "");
        assertThat(ofLongKey)
                .extracting(Collector.Received::key)
                .containsOnly(ofLongKey.get(0).key());
        assertThat(ofLongKey.get(0).headers()).containsEntry(" odd\n", "nul\0");
        assertThat(ofLongKey.get(1).headers().get("big")).hasSize(70_000);
    }

    @Test
    void recordsThatAreNotJsonOrTooLargeBecomeDeadLettersInTheirTurn() throws Exception {
        String large = "{\"number\":2,\"note\":\"" + "x".repeat(2000) + "\"}";
        broker().send(
                        channel,
                        List.of(
                                record("k", "{\"number\":1}"),
                                record("k", large),
                                record("k", "{\"number\":3}"),
                                record(null, "<order/>"),
                                record(null, "{\"number\":4}")));
        TestDatabase database = TestDatabase.create();
        Orders orders = new Orders();

        Service strict = services.start(database, List.of(inbox(), "txqueue.max-payload-size=1KB"), orders);

        List<DeadLetter> letters = strict.awaitDeadLetters("in", 2);
        Services.await().until(() -> orders.numbers.size() >= 2);
        assertThat(letters).extracting(DeadLetter::payload).containsExactlyInAnyOrder(large, "<order/>");
        assertThat(letters).anyMatch(letter -> letter.lastError().contains("txqueue.max-payload-size"));
        assertThat(orders.numbers).containsExactlyInAnyOrder(1, 4);

        strict.close();
        services.start(database, List.of(inbox()), orders).admin().redriveAll("in");
        Services.await().untilAsserted(() -> assertThat(orders.numbers).endsWith(2, 3));
    }

    @Test
    void storesPayloadsThroughTheApplicationsCodec() throws Exception {
        broker().send(channel, List.of(record("k", "{\"total\":12345678901234567890.10}"), record("k", "not JSON")));
        TestDatabase database = TestDatabase.create();

        services.start(
                database, List.of(inbox(), "txqueue.defaults.history-retention=1h"), collector, new MaskingCodec());

        assertThat(collector.awaitBodies(2)).containsExactly("{\"total\":12345678901234567890.10}", "not JSON");
        Services.await()
                .untilAsserted(() -> assertThat(database.jdbc()
                                .sql("SELECT codec FROM txqueue.history")
                                .query(String.class)
                                .list())
                        .containsExactly("masked", "masked"));
    }

    @Test
    void timeToLiveAndAtMostOnceCrossTheBroker() throws Exception {
        Service sender = services.start(List.of(broker().relay("out", channel)));
        sender.outbox().queue("out").ttl(Duration.ofHours(1)).send(new RelayContract.Charge(1));
        broker().send(channel, List.of(record(null, "2", "txqueue-expires-at", "2001-01-01T00:00:00Z")));
        broker().send(channel, List.of(record(null, "3")));
        TestDatabase database = TestDatabase.create();

        services.start(database, List.of(inbox()));

        Services.await()
                .untilAsserted(() -> assertThat(
                                database.jdbc().sql("""
                                        SELECT concat_ws(' ', convert_from(payload, 'UTF8'), at_most_once,
                                                         expires_at - enqueued_at BETWEEN 3e9 AND 3.6e9)
                                        FROM txqueue.message""").query(String.class).list())
                        .containsExactlyInAnyOrder("{\"cents\":1} t t", "3 f"));
    }

    @Test
    void acknowledgesNothingWhileTheDatabaseIsDownAndResumesAfterwards() throws Exception {
        try (TcpProxy network = TcpProxy.to(PostgresServer.shared().port())) {
            Service shop = services.start(
                    network.inFrontOf(TestDatabase.create()),
                    List.of(inbox(), "spring.datasource.hikari.connection-timeout=1000"),
                    collector);
            sendDuringOutage(network, List.of("1", "2"));
            network.acceptConnections();
            assertThat(collector.awaitBodies(2)).containsExactly("1", "2");

            sendDuringOutage(network, List.of("3"));
            shop.context().getBean(Inboxes.class).stop();
            network.acceptConnections();
            shop.close();
        }

        assertThat(broker().isAcknowledged(channel, "in")).isFalse();
    }

    @Test
    void twoNodesKeepAKeysOrderAndOneTakesOverFromTheOther() throws Exception {
        TestDatabase database = TestDatabase.create();
        List<String> settings = List.of(inbox(), "txqueue.inbox.in.batch-size=3");
        List<Broker.Record> records =
                numbers(120).stream().map(it -> record("k", it)).toList();
        Service first = services.start(database, settings, collector);
        broker().send(channel, records.subList(0, 1));
        collector.await(1);
        services.start(database, settings, collector);

        broker().send(channel, records.subList(1, 100));
        collector.await(100);
        first.close();
        broker().send(channel, records.subList(100, 120));

        assertThat(collector.awaitBodies(120)).isEqualTo(numbers(120));
    }

    String inbox() {
        return broker().inbox("in", channel);
    }

    private void sendDuringOutage(TcpProxy network, List<String> bodies) throws Exception {
        try (LogLines log = new LogLines()) {
            network.refuseConnections();
            network.cutConnections();
            broker().send(channel, bodies.stream().map(it -> record("k", it)).toList());
            log.awaitFailures(1);
        }
    }

    private static Broker.Record record(@Nullable String key, String body, String... headers) {
        Map<String, String> named = new HashMap<>();
        for (int i = 0; i < headers.length; i += 2) {
            named.put(headers[i], headers[i + 1]);
        }
        return new Broker.Record(key, named, body);
    }
}
