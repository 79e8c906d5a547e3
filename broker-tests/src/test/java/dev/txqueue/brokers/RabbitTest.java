package dev.txqueue.brokers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.txqueue.DeadLetter;
import dev.txqueue.Destination;
import dev.txqueue.Finding;
import dev.txqueue.MessageType;
import dev.txqueue.Outbox;
import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;

class RabbitTest {

    @AutoClose
    private static Rabbit rabbit;

    @BeforeAll
    static void startBroker() throws IOException {
        rabbit = new Rabbit();
    }

    record Wanted(int number) {}

    record Unwanted(int number) {}

    private static final String THIRTY_BYTES = "漢漢漢漢漢漢漢漢漢漢";
    private static final String NINETY_BYTES = THIRTY_BYTES + THIRTY_BYTES + THIRTY_BYTES;

    @MessageType(NINETY_BYTES + NINETY_BYTES + NINETY_BYTES)
    record LongNamed() {}

    @Nested
    class Relay extends RelayContract {

        @Override
        Broker broker() {
            return rabbit;
        }

        @Test
        void sendsPersistentMessagesAndLeavesTheApplicationsChannelsAlone() throws Exception {
            Service shop = services.start(List.of("txqueue.relay.out.rabbit-routing-key=" + channel));

            shop.outbox().queue("out").orderingKey("k").sendAll(List.of(new Wanted(1), new byte[] {1, 2}));

            List<AMQP.BasicProperties> sent =
                    rabbit.readRaw(channel, 2).stream().map(it -> it.getProps()).toList();
            assertThat(sent).extracting(AMQP.BasicProperties::getDeliveryMode).containsOnly(2);
            assertThat(sent)
                    .extracting(AMQP.BasicProperties::getContentType)
                    .containsExactly("application/json", "application/octet-stream");
            assertThat(sent.get(0).getType()).isEqualTo("Wanted");
            assertThat(sent.get(0).getHeaders().get("txqueue-id"))
                    .hasToString(sent.get(0).getMessageId());
            CachingConnectionFactory factory = shop.context().getBean(CachingConnectionFactory.class);
            assertThat(factory.isPublisherConfirms()).isFalse();
            try (Channel cached =
                    factory.getPublisherConnectionFactory().createConnection().createChannel(false)) {
                assertThat(cached.getNextPublishSeqNo()).isZero();
            }
        }

        @Test
        void messagesThatAreUnroutableOrDoNotFitTheProtocolFailAlone() throws Exception {
            String picky = channel + "-picky";
            rabbit.create(picky, "Wanted", Map.of());
            TestDatabase database = TestDatabase.create();
            services.start(
                    database,
                    List.of(
                            rabbit.relay("out", picky),
                            "txqueue.defaults.retry.max-attempts=2",
                            "txqueue.defaults.retry.initial-delay=10ms"));
            // It has no settings for the relay, so it cannot know what to refuse.
            Service shop = services.start(database, List.of());

            shop.inTransaction(() -> {
                shop.outbox().queue("out").sendAll(List.of(new Wanted(1), new Unwanted(2)));
                shop.outbox()
                        .queue("out")
                        .header("漢".repeat(100), "name of 300 bytes")
                        .send(new Wanted(3));
                shop.outbox().send("out", new Wanted(4));
            });

            shop.awaitDrained("out");
            List<DeadLetter> letters = shop.admin().deadLetters("out", 10);
            assertThat(letters)
                    .extracting(DeadLetter::payload)
                    .containsExactlyInAnyOrder("{\"number\":2}", "{\"number\":3}");
            assertThat(letters)
                    .anyMatch(letter ->
                            letter.attempts() == 2 && letter.lastError().contains("NO_ROUTE"));
            assertThat(distinctBodies(rabbit.read(picky, 2)))
                    .containsExactlyInAnyOrder("{\"number\":1}", "{\"number\":4}");
        }

        @Test
        void refusesAtTheSendWhatAmqpCannotCarry() throws Exception {
            Service shop = services.start(List.of(rabbit.relay("out", channel), "txqueue.relay.out.topic=orders"));
            Outbox outbox = shop.outbox();

            for (Destination relayed : List.of(outbox.queue("out"), outbox.topic("orders"))) {
                for (String name : List.of("CC", "BCC", "漢".repeat(100))) {
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> relayed.header(name, "x").send(1))
                            .withMessageContainingAll("RabbitMQ", name);
                }
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> relayed.send(new LongNamed()))
                        .withMessageContaining("type name");
            }
            outbox.queue("orders").header("CC", "x").send(1);
            outbox.topic("orders").header("cc", "x").send(2);

            assertThat(distinctBodies(rabbit.read(channel, 1))).containsExactly("2");
        }

        @Test
        void aMemoryAlarmIsAnOutageAndDoesNotHoldUpShutdown() throws Exception {
            TestDatabase database = TestDatabase.create();
            List<String> settings = List.of(
                    rabbit.relay("out", channel),
                    "txqueue.relay.out.confirm-timeout=1s",
                    "txqueue.defaults.retry.max-attempts=1");
            Service shop = services.start(database, settings);
            rabbit.setMemoryAlarm(true);
            try {
                // More than the sockets can buffer, so that a write blocks.
                shop.outbox()
                        .queue("out")
                        .sendAll(numbers(100).stream()
                                .map(it -> it + "x".repeat(200_000))
                                .toList());

                Services.await()
                        .untilAsserted(() -> assertThat(shop.awaitFinding(Finding.Kind.STALLED_RELAY)
                                        .error())
                                .contains("low on memory"));
                Services.await().until(CompletableFuture.runAsync(shop::close)::isDone);
            } finally {
                rabbit.setMemoryAlarm(false);
            }

            Service restarted = services.start(database, settings);
            restarted.awaitDrained("out");
            assertThat(restarted.admin().stats("out").dead()).isZero();
            assertThat(distinctBodies(rabbit.read(channel, 100)).size()).isEqualTo(100);
        }

        @Test
        void aFullQueueDoesNotFloodItsNeighbourWithCopies() throws Exception {
            String full = channel + "-full";
            rabbit.create(full, "#", Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
            rabbit.call(open -> open.queueBind(full, channel, "#"));
            Service shop = services.start(List.of(rabbit.relay("out", channel)));
            try (LogLines log = new LogLines()) {
                shop.outbox().queue("out").sendAll(numbers(100));
                log.awaitFailures(5);
            }

            assertThat(shop.awaitFinding(Finding.Kind.STALLED_RELAY).error()).contains("queue is full");
            // Each message once, and then one for each try.
            assertThat(rabbit.<Long>call(open -> open.messageCount(channel))).isLessThan(150);
            rabbit.delete(full);
            shop.awaitDrained("out");
            assertThat(distinctBodies(rabbit.read(channel, 100))).hasSize(100);
        }

        @Test
        void aFullQueueHoldsTheRelayBack() throws Exception {
            String small = channel + "-small";
            rabbit.create(small, "#", Map.of("x-max-length", 5, "x-overflow", "reject-publish"));
            Service shop = services.start(List.of(rabbit.relay("out", small), "txqueue.defaults.retry.max-attempts=1"));

            try (LogLines log = new LogLines()) {
                shop.outbox().queue("out").sendAll(numbers(12));
                log.awaitFailures(2);
            }

            assertThat(distinctBodies(rabbit.read(small, 12))).hasSize(12);
        }
    }

    @Nested
    class Inbox extends InboxContract {

        @Override
        Broker broker() {
            return rabbit;
        }

        @Test
        void aMessageOverTheClientsLimitCostsItsNeighboursNoDelivery() throws Exception {
            String limited = channel + "-limited";
            rabbit.create(limited, "#", Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
            List<String> bodies = new ArrayList<>(numbers(40));
            bodies.add(20, "x".repeat(20_000));
            rabbit.send(
                    limited,
                    bodies.stream()
                            .map(it -> new Broker.Record("k", Map.of(), it))
                            .toList());
            Collector collector = new Collector();

            services.start(
                    List.of(rabbit.inbox("in", limited), "spring.rabbitmq.max-inbound-message-body-size=10KB"),
                    collector);

            assertThat(collector.awaitLast("39")).isEqualTo(bodies);
        }

        @Test
        void resumesAStreamWhereItStopped() throws Throwable {
            assertResumes(
                    MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB), createStream(), () -> {});
        }

        @Test
        void readsAStreamThatWasMadeAgainFromItsStart() throws Throwable {
            String stream = createStream();

            assertResumes(TestDatabase.create(), stream, () -> {
                rabbit.delete(stream);
                createStream();
            });
        }

        @Test
        void reportsAStreamThatEndsBeforeItsPosition() throws Exception {
            String stream = createStream();
            rabbit.send(stream, List.of(new Broker.Record("k", Map.of(), "1")));
            TestDatabase database = TestDatabase.create();
            services.start(database, List.of());
            database.jdbc()
                    .sql("INSERT INTO txqueue.inbox_position VALUES ('in', ?, '40:0')")
                    .param("rabbit:" + stream)
                    .update();
            Collector collector = new Collector();

            Service shop = services.start(database, List.of(rabbit.inbox("in", stream)), collector);

            assertThat(shop.awaitFinding(Finding.Kind.STALLED_INBOX).error()).contains("nothing at offset 40");
            database.jdbc().sql("DELETE FROM txqueue.inbox_position").update();
            assertThat(collector.awaitBodies(1)).containsExactly("1");
        }

        private String createStream() throws Exception {
            rabbit.create(channel + "-stream", "#", Map.of("x-queue-type", "stream"));
            return channel + "-stream";
        }

        @Test
        void readsAQuorumQueueAndTakesIdAndTypeFromTheProperties() throws Exception {
            String quorum = channel + "-quorum";
            rabbit.create(quorum, "#", Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
            rabbit.call(open -> {
                for (String id : List.of("1", "1", "2")) {
                    AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                            .messageId(id)
                            .type("Greeting")
                            .headers(Map.of("txqueue-key", "k", "count", 7, "raw", new byte[] {(byte) 0xff}))
                            .build();
                    open.basicPublish("", quorum, properties, id.getBytes(StandardCharsets.UTF_8));
                }
                return true;
            });
            Collector collector = new Collector();

            services.start(List.of(rabbit.inbox("in", quorum)), collector);

            assertThat(collector.awaitBodies(2)).containsExactly("1", "2");
            assertThat(collector.await(1).get(0).type()).isEqualTo("Greeting");
            assertThat(collector.await(1).get(0).headers())
                    .containsAllEntriesOf(Map.of("count", "7", "raw", "base64:/w=="));
        }
    }

    @Nested
    class EndToEnd extends EndToEndContract {

        @Override
        Broker broker() {
            return rabbit;
        }

        @Test
        void passesFromH2ThroughMariaDbToPostgres() throws Exception {
            String second = channel + "-second";
            rabbit.create(second);
            Collector collector = new Collector();
            Service first = services.start(TestDatabase.h2(), List.of(rabbit.relay("out", channel)));
            services.start(
                    MariaDbServer.shared().createDatabase(MariaDbServer.Driver.MARIADB),
                    List.of(rabbit.inbox("through", channel), rabbit.relay("through", second)));
            services.start(List.of(rabbit.inbox("in", second)), collector);
            List<Integer> numbers = IntStream.range(0, 10).boxed().toList();

            first.outbox().queue("out").orderingKey("ключ").sendAll(numbers);

            assertThat(collector.awaitBodies(10)).isEqualTo(numbers(10));
            assertThat(collector.await(10)).extracting(Collector.Received::key).containsOnly("ключ");
        }
    }
}
