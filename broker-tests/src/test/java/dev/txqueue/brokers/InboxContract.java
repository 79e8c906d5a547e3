package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter;
import dev.txqueue.Finding;
import dev.txqueue.QueueListener;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.TcpProxy;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.inbox.Inboxes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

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
                    List.of(inbox(), "spring.datasource.hikari.connection-timeout=3000"),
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

    @Test
    void aRelayedIdCountsOnlyWhereTheRelayPutIt() throws Exception {
        String derived = channel + "-derived";
        broker().create(derived);
        Service sender = services.start(List.of(broker().relay("out", channel)));
        sender.outbox().queue("out").orderingKey("k").sendAll(List.of(1, 2));
        List<Broker.Record> parts = new ArrayList<>();
        for (Broker.Record whole : broker().read(channel, 2)) {
            // As a stream processor does, which copies the headers to each of its results.
            parts.addAll(List.of(whole, whole, new Broker.Record("k", whole.headers(), whole.body() + "0")));
        }
        parts.add(record("k", "0"));
        broker().send(derived, parts);

        services.start(List.of(broker().inbox("in", derived)), collector);

        assertThat(collector.awaitLast("0")).containsExactly("1", "1", "10", "2", "2", "20", "0");
    }

    @Test
    void anIdHeaderThatIsNamedCountsInAMirrorToo() throws Exception {
        Map<String, String> copied = Map.of("txqueue-id", "a", "txqueue-id-scope", "elsewhere");
        broker().send(
                        channel,
                        List.of(
                                new Broker.Record("k", copied, "1"),
                                new Broker.Record("k", copied, "1"),
                                record("k", "0")));

        services.start(List.of(inbox(), "txqueue.inbox.in.id-header=txqueue-id"), collector);

        assertThat(collector.awaitLast("0")).containsExactly("1", "0");
    }

    @Test
    void hasAFindingUntilItsSourceExists() throws Exception {
        String later = channel + "-later";
        Service shop = services.start(List.of(broker().inbox("in", later)), collector);

        Finding finding = shop.awaitFinding(Finding.Kind.STALLED_INBOX);
        assertThat(finding.queue()).isEqualTo("in");
        assertThat(finding.error()).contains(later);

        broker().create(later);
        broker().send(later, List.of(record("k", "1")));
        assertThat(collector.awaitBodies(1)).containsExactly("1");
        Services.await().until(() -> shop.findings(Finding.Kind.STALLED_INBOX).isEmpty());
    }

    /** Stops one application after 10 records and starts another after 10 more, when the dedup window has passed. */
    void assertResumes(TestDatabase database, String source, Executable meanwhile) throws Throwable {
        List<String> settings = List.of(
                broker().inbox("in", source), "txqueue.inbox.in.batch-size=3", "txqueue.defaults.dedup-window=1ms");
        List<Broker.Record> records =
                numbers(20).stream().map(it -> record("k", it)).toList();
        broker().send(source, records.subList(0, 1));
        try (Service first = services.start(database, settings, collector)) {
            broker().send(source, records.subList(1, 10));
            collector.awaitLast("9");
            first.awaitDrained("in");
        }
        meanwhile.execute();
        broker().send(source, records.subList(10, 20));

        services.start(database, settings, collector);

        assertThat(collector.awaitLast("19")).isEqualTo(numbers(20));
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
