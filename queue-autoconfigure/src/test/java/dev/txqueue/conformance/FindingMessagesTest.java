package dev.txqueue.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Transactional;

@OnEveryDatabase
class FindingMessagesTest {

    private static final Duration HOUR = Duration.ofHours(1);

    record Unwritable() {
        public String getBroken() {
            throw new IllegalStateException("broken");
        }
    }

    static class Answering {

        @QueueListener("q")
        Object on(String ask) {
            return switch (ask) {
                case "large" -> "x".repeat(2000);
                case "unwritable" -> new Unwritable();
                default -> Map.of("answer", ask);
            };
        }

        @QueueListener("tx")
        @Transactional
        public Object inTransaction(String ask) {
            return on(ask);
        }
    }

    @Test
    void historyHasTheResultUnlessItCannotBeStored(Cluster cluster) {
        Node node = cluster.start(cluster.application()
                .beans(Answering.class)
                .settings("txqueue.defaults.history-retention=1h", "txqueue.max-payload-size=1KB"));
        for (String queue : List.of("q", "tx")) {
            List<String> asks = List.of("small", "large", "unwritable");
            node.queue(queue).sendAll(asks, (to, ask) -> to.dedupKey(ask));
            node.awaitDrained(queue);

            assertThat(asks)
                    .map(key -> node.admin().find(queue, key).orElseThrow())
                    .extracting(MessageDetails::state, MessageDetails::attempts, MessageDetails::result)
                    .containsExactly(
                            tuple(MessageState.DONE, 0, "{\"answer\":\"small\"}"),
                            tuple(MessageState.DONE, 0, null),
                            tuple(MessageState.DONE, 0, null));
        }
    }

    @Test
    void aKeyFindsItsLatestMessageAndADebounceKeyShowsAsOne(Cluster cluster) {
        Node node = cluster.start(new Recorder(), "history-retention=1h");
        long done = node.queue("q").debounce("d", Duration.ZERO).send("done").id();
        node.awaitDrained("q");
        assertThat(node.admin().find("q", "d").orElseThrow())
                .extracting(MessageDetails::id, MessageDetails::dedupKey, MessageDetails::debounceKey)
                .containsExactly(done, null, "d");

        long waiting = node.queue("q").debounce("d", HOUR).send("waiting").id();

        assertThat(node.admin().find("q", "d")).map(MessageDetails::id).contains(waiting);
        assertThat(node.admin()
                        .browse(MessageFilter.inQueue("q").withKey("d"), null, 9)
                        .messages())
                .extracting(MessageSummary::id, MessageSummary::dedupKey, MessageSummary::debounceKey)
                .containsExactly(tuple(waiting, null, "d"), tuple(done, null, "d"));
        assertThat(node.admin().find("other", "d")).isEmpty();
        assertThat(node.admin().find("q", "D")).isEmpty();
    }

    @Test
    void aFilterMatchesTimesHeaderNamesAndText(Cluster cluster) {
        Node node = cluster.start(cluster.application()
                .settings(
                        "txqueue.defaults.history-retention=1h",
                        "txqueue.defaults.retry.initial-delay=1h",
                        "txqueue.queues.once.retry.max-attempts=1"));
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        long done = node.queue("q").header("tenant", "a").send("100% Grüße_").id();
        receiver.receive("q", 1, HOUR).get(0).ack();
        long retry = node.queue("q").header("tenants", "tenant").send("retry").id();
        receiver.receive("q", 1, HOUR).get(0).nack("Grüße failed");
        long dead = node.queue("once").header("tenant", "b").send("dead").id();
        receiver.receive("once", 1, HOUR).get(0).nack("It failed");
        long binary = node.queue("q").send(new byte[] {-1, 0, 'G', 'r', -2}).id();
        Instant second = node.find(retry).enqueuedAt();
        MessageFilter all = MessageFilter.all();

        assertThat(ids(node, all.withHeader("tenant"))).containsExactly(dead, done);
        assertThat(ids(node, all.sentBetween(null, second))).containsExactly(done);
        assertThat(ids(node, all.sentBetween(second, node.find(binary).enqueuedAt())))
                .containsExactly(dead, retry);
        assertThat(ids(node, all.endedBetween(second, null))).containsExactly(dead);
        assertThat(ids(node, all.withText("Grüße"))).containsExactly(retry, done);
        assertThat(ids(node, all.withText("Gr"))).containsExactly(binary, retry, done);
        assertThat(ids(node, all.withText("failed"))).containsExactly(dead, retry);
        assertThat(ids(node, all.withText("%"))).containsExactly(done);
        assertThat(ids(node, all.withText("grüße"))).isEmpty();
        assertThat(node.admin().redriveMatching(all.withText("other"))).isZero();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> all.sentBetween(second, Instant.EPOCH))
                .withMessageContaining("before it starts");
    }

    @Test
    void aSearchOfLargePayloadsStopsWithACursorAndMissesNothing(Cluster cluster) {
        Node node = cluster.start();
        long oldest = node.queue("q").send("needle").id();
        node.queue("q").sendAll(Collections.nCopies(160, "x".repeat(700_000)));
        MessageFilter filter = MessageFilter.all().withText("needle");

        MessagePage first = node.admin().browse(filter, null, 500);

        assertThat(first.messages()).isEmpty();
        assertThat(node.admin().browse(filter, first.next(), 500).messages())
                .extracting(MessageSummary::id)
                .containsExactly(oldest);
    }

    private static List<Long> ids(Node node, MessageFilter filter) {
        return node.admin().browse(filter, null, 50).messages().stream()
                .map(MessageSummary::id)
                .toList();
    }
}
