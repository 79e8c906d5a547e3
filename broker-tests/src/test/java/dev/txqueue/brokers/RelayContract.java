package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.AtMostOnce;
import dev.txqueue.Finding;
import dev.txqueue.MessageType;
import dev.txqueue.databases.TestDatabase;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What a relay does on either broker. */
abstract class RelayContract extends BrokerFixture {

    private static final String TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    @MessageType("order-placed")
    record Placed(String customer, BigDecimal total) {}

    @AtMostOnce
    record Charge(int cents) {}

    @Test
    void sendsATopicOnAsPlainJsonWhateverCodecStoredIt() throws Exception {
        Service shop = services.start(
                List.of(broker().relay("out", channel), "txqueue.relay.out.topic=orders"), new MaskingCodec());

        shop.outbox()
                .topic("orders")
                .orderingKey("bestellung-ü")
                .header("tenant", "Ærø")
                .header("traceparent", TRACE)
                .header("txqueue-at-most-once", "true")
                .send(new Placed("Zoë", new BigDecimal("12345678901234567890.10")));

        Broker.Record record = broker().read(channel, 1).get(0);
        assertThat(record.body()).isEqualTo("{\"customer\":\"Zoë\",\"total\":12345678901234567890.10}");
        assertThat(record.key()).isEqualTo("bestellung-ü");
        assertThat(record.headers())
                .containsOnlyKeys("tenant", "traceparent", "txqueue-type", "txqueue-id", "txqueue-id-scope")
                .containsAllEntriesOf(Map.of("tenant", "Ærø", "traceparent", TRACE, "txqueue-type", "order-placed"));
        shop.awaitDrained("out");
    }

    @Test
    void messagesOfTwoDatabasesDifferInIdEvenIfSentInTheSameMicrosecond() throws Exception {
        for (int i = 0; i < 2; i++) {
            TestDatabase database = TestDatabase.create();
            Service shop = services.start(database, List.of(broker().relay("out", channel)));
            shop.inTransaction(() -> {
                assertThat(shop.outbox().queue("out").send("same").id()).isEqualTo(1);
                shop.context()
                        .getBean(JdbcClient.class)
                        .sql("UPDATE txqueue.message SET enqueued_at = 1")
                        .update();
            });
        }

        assertThat(broker().read(channel, 2))
                .extracting(record -> record.headers().get("txqueue-id"))
                .doesNotHaveDuplicates();
    }

    @Test
    void aMessageThatIsTooLargeFailsAlone() throws Exception {
        Service shop = services.start(List.of(broker().relay("out", channel)));
        List<String> payloads = new ArrayList<>(numbers(40));
        payloads.add(20, "x".repeat(Broker.TOO_LARGE));

        long large = shop.outbox().queue("out").sendAll(payloads).get(20).id();

        shop.awaitDrained("out");
        assertThat(shop.admin().deadLetters("out", 10)).singleElement().satisfies(letter -> {
            assertThat(letter.id()).isEqualTo(large);
            assertThat(letter.lastError()).contains("refused the message");
        });
        assertThat(distinctBodies(broker().read(channel, 40))).hasSize(40);
    }

    @Test
    void anOutageSpendsNoAttemptAndLeavesTheBacklogAlone() throws Exception {
        TestDatabase database = TestDatabase.create();
        Service shop = services.start(
                database,
                List.of(
                        broker().relay("out", channel),
                        "txqueue.relay.out.confirm-timeout=1s",
                        "txqueue.relay.out.batch-size=10",
                        "txqueue.defaults.retry.max-attempts=1",
                        "txqueue.defaults.timeout=100ms"));

        // A first send that times out uses up the minute's warning.
        try (LogLines wholeLog = new LogLines()) {
            shop.outbox().send("out", "before");
            shop.awaitDrained("out");

            broker().kill();
            try (LogLines log = new LogLines()) {
                shop.inTransaction(() -> {
                    shop.outbox().send("out", new Charge(100));
                    shop.outbox().queue("out").sendAll(numbers(1000));
                });
                log.awaitFailures(1);
                Services.await().until(() -> shop.admin().stats("out").ready() == 1001);
                List<String> rows = rowVersions(database);
                log.awaitFailures(4);

                assertThat(rowVersions(database)).isEqualTo(rows);
                assertThat(database.jdbc()
                                .sql("SELECT sum(attempts + crashes) FROM txqueue.message")
                                .query(Long.class)
                                .single())
                        .isZero();
                assertThat(wholeLog.warnings())
                        .filteredOn(line -> line.contains("relay of 'out' is held up"))
                        .hasSizeBetween(1, 2);
                assertThat(shop.awaitFinding(Finding.Kind.STALLED_RELAY).queue())
                        .isEqualTo("out");
            } finally {
                broker().restart();
            }
        }

        shop.awaitDrained("out");
        Services.await().until(() -> shop.findings(Finding.Kind.STALLED_RELAY).isEmpty());
        assertThat(shop.admin().stats("out").dead()).isZero();
        assertThat(distinctBodies(broker().read(channel, 1002))).hasSize(1002);
    }

    @Test
    void waitsForADestinationThatIsYetToBeCreated() throws Exception {
        String later = channel + "-later";
        Service shop = services.start(List.of(broker().relay("out", later), "txqueue.relay.out.confirm-timeout=1s"));
        try (LogLines log = new LogLines()) {
            shop.outbox().send("out", "early");
            log.awaitFailures(1);
        }

        broker().create(later);

        assertThat(distinctBodies(broker().read(later, 1))).containsExactly("\"early\"");
    }

    private static List<String> rowVersions(TestDatabase database) {
        return database.jdbc()
                .sql("SELECT xmin::text FROM txqueue.message ORDER BY id")
                .query(String.class)
                .list();
    }
}
