package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.MessageFilter;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A journal may have any size, and the transaction that ends its message may not. */
@OnEveryDatabase
class LargeJournalTest {

    private static final Duration HOUR = Duration.ofHours(1);

    enum Table {
        WORKFLOW_CALL("(workflow_id, message_id, ended) SELECT %d, n, TRUE"),
        WORKFLOW_SIGNAL("(workflow_id, sent_at, name, codec, payload) SELECT %d, 1, 'unawaited', 'json', ''"),
        LOG_LINE("(message_id, logged_at, line) SELECT %d, 1, 'a line'");

        private final String insert;

        Table(String insert) {
            this.insert = insert;
        }

        void fill(Cluster cluster, long id, int thousands) {
            cluster.update("INSERT INTO ${t}" + this + " " + insert.formatted(id)
                    + " FROM (SELECT a.n * 1000 + b.n * 25 + c.n AS n FROM %s a, %s b, %s c) numbers"
                            .formatted(upTo(thousands), upTo(40), upTo(25)));
        }

        private static String upTo(int count) {
            return IntStream.range(0, count)
                    .mapToObj(n -> "SELECT " + n + " AS n")
                    .collect(Collectors.joining(" UNION ALL ", "(", ")"));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @ParameterizedTest
    @EnumSource
    void itIsErasedOverSeveralTransactionsAndTakesNoOthersRows(Table table, Cluster cluster) {
        Node worker = cluster.start(new Flow((payload, it) -> it.awaitSignal("go", String.class)));
        List<Long> ids = Stream.of("small", "purged", "small too", "cancelled", "kept")
                .map(it -> worker.queue("flow").send(it).id())
                .toList();
        Flow.awaitSuspended(worker, 5);
        worker.close();
        IntStream.range(0, ids.size()).forEach(i -> table.fill(cluster, ids.get(i), i % 2 == 1 ? 11 : 1));
        Node operator = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));

        assertThat(operator.admin().purgeMatching(MessageFilter.inQueue("flow").withIds(ids.subList(0, 3))))
                .isEqualTo(3);
        assertThat(cluster.rows(table.toString()))
                .as("a purge goes on until it has finished")
                .isEqualTo(12_000);
        operator.admin().cancel(ids.get(3));
        assertThat(cluster.rows(table.toString()))
                .as("others leave the rest to upkeep")
                .isStrictlyBetween(1000L, 12_000L);

        cluster.start();
        await().until(() -> cluster.rows("history") == 0);
        assertThat(cluster.rows(table.toString())).isEqualTo(1000);
        assertThat(cluster.longs("SELECT DISTINCT workflow_id FROM ${t}workflow_record"))
                .containsExactly(ids.get(4));
    }

    @Test
    void theManySignalsOfAMessageThatNeverRanAreAllErased(Cluster cluster) {
        Node node = cluster.start(new Flow(null));
        long id = node.queue("flow").dedupKey("k").delay(HOUR).send("x").id();
        Table.WORKFLOW_SIGNAL.fill(cluster, id, 11);

        node.transaction().executeWithoutResult(open -> {
            node.outbox().signal("flow", "k", "go", "x");
            node.outbox().cancel("flow", "k");
        });

        Flow.awaitNothingLeft(cluster);
    }
}
