package dev.txqueue.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Destination;
import dev.txqueue.Priority;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.lease.Leasing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class LeaseCostTest {
    @AutoClose
    private final Cluster cluster = Variant.innoDb().cluster();

    /** Without the second setting, MySQL's driver asks before each write whether the session is read-only. */
    private final Node node = cluster.start(cluster.application()
            .settings(
                    "txqueue.worker.enabled=false",
                    "spring.datasource.hikari.data-source-properties.useLocalSessionState=true"));

    private final Store store = node.bean(Store.class);

    @Test
    void statsALeaseAndASweepReadFewRowsWhateverIsWaiting() {
        node.queue("q").orderingKey("k").send("head");
        node.queue("q").group("g").send("head");
        // 1,200 each: ready, urgent but delayed, behind one key, and in one group.
        cluster.update("""
                INSERT INTO ${t}message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, codec, payload,
                                         ordering_key, group_key)
                SELECT 1, if(kind = 1, 9e15, 1), if(kind < 2, 0, 3), kind <> 1, kind <> 1, FALSE, 'q', 'json', '1',
                       if(kind = 2, 'k', NULL), if(kind = 3, 'g', NULL)
                FROM (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
                      SELECT a.i % 4 AS kind FROM n a, n b WHERE b.i <= 24) kinds""");
        Leasing.Request request = request("q");

        store.worker().change(session -> {
            long before = rowsRead(session);
            assertThat(store.inspection().stats(session, "q", 10).ready()).isEqualTo(10 + 1);
            assertThat(rowsRead(session) - before).isBetween(10L, 1000L);
        });
        store.worker().change(session -> {
            long before = rowsRead(session);
            store.leasing().sweep(session, List.of("q"));
            Leasing.Grant grant = store.leasing()
                    .exchange(session, List.of(), List.of(), List.of(request))
                    .grants()
                    .get(0);

            assertThat(rowsRead(session) - before).isBetween(10L, 1000L);
            assertThat(grant.messages()).hasSize(10);
            assertThat(grant.unblocked().messages()).isEqualTo(1 + 8);
        });
    }

    @Test
    void aSweepOfAThousandQueuesTakesThreeStatements() {
        List<String> queues = names(1000);
        long id = node.queue("q\"7")
                .priority(Priority.LOW)
                .delay(Duration.ofHours(1))
                .send("later")
                .id();
        node.queue("q\"8").orderingKey("k").send("blocked");
        node.queue("another node's").send("unseen");

        Counted<Leasing.Sweep> sweep = count(session -> store.leasing().sweep(session, queues));

        assertThat(sweep.statements()).isEqualTo(3);
        assertThat(sweep.result().heads())
                .extracting(
                        Leasing.Head::queue,
                        Leasing.Head::tier,
                        head -> head.position().id())
                .containsExactlyInAnyOrder(tuple("q\"7", 2, id), tuple("q\"8", Position.NUDGES, 0L));
    }

    @Test
    void anExchangeTakesAboutOneStatementForEachQueue() {
        List<String> queues = names(40);
        node.transaction()
                .executeWithoutResult(
                        open -> queues.forEach(queue -> node.queue(queue).send("job")));
        List<Leasing.Request> requests =
                queues.stream().map(queue -> request(queue)).toList();

        Counted<Leasing.Exchange> exchange = exchange(List.of(), requests);

        // A driver may send the leases' batch as single inserts.
        assertThat(exchange.statements()).isLessThan(2 * 40 + 20);
        assertThat(exchange.result().grants())
                .map(grant ->
                        grant.messages().stream().map(StoredMessage::queue).toList())
                .isEqualTo(queues.stream().map(List::of).toList());
        assertThat(exchange(List.of(), requests.subList(0, 10)).statements())
                .as("with nothing to lease")
                .isEqualTo(2);
    }

    @Test
    void theTurnsOfAHundredGroupsTakeNoMoreStatementsThanOneGroups() {
        node.queue("one").group("g").send("job");
        node.queue("many").sendAll(names(100), Destination::group);

        Counted<Leasing.Exchange> one = exchange(List.of(), List.of(request("one")));
        Counted<Leasing.Exchange> many = exchange(List.of(), List.of(request("many")));

        assertThat(many.result().grants().get(0).unblocked().messages()).isEqualTo(100);
        assertThat(many.statements()).isLessThanOrEqualTo(one.statements());
    }

    @Test
    void anAckHandsItsKeyOnWithoutANudge() {
        List<SendResult> sent = node.queue("q").orderingKey("k").sendAll(List.of("first", "second"));
        List<StoredMessage> first = exchange(List.of(), List.of(request("q")))
                .result()
                .grants()
                .get(0)
                .messages();

        Counted<Leasing.Exchange> next = exchange(first, List.of(request("q")));

        Leasing.Grant grant = next.result().grants().get(0);
        assertThat(grant.messages())
                .map(StoredMessage::id)
                .containsExactly(sent.get(1).id());
        assertThat(grant.unblocked().nudges()).isZero();
        assertThat(next.statements()).isLessThan(16);
    }

    private record Counted<T>(T result, long statements) {}

    private Counted<Leasing.Exchange> exchange(List<StoredMessage> acks, List<Leasing.Request> requests) {
        return count(session -> store.leasing().exchange(session, acks, List.of(), requests));
    }

    private <T> Counted<T> count(Function<Session, T> work) {
        return store.worker().call(session -> {
            long before = status(session, "^Questions");
            T result = work.apply(session);
            return new Counted<>(result, status(session, "^Questions") - before - 1);
        });
    }

    private static List<String> names(int count) {
        return IntStream.range(0, count).mapToObj(i -> "q\"" + i).sorted().toList();
    }

    private Leasing.Request request(String queue) {
        return new Leasing.Request(
                queue,
                store.leases().newToken(),
                node.bean(QueuePolicies.class).of(queue),
                TimeUnit.MINUTES.toMicros(1),
                10,
                Long.MAX_VALUE,
                Collections.nCopies(Position.TIERS, Position.HEAD),
                true);
    }

    static long rowsRead(Session session) {
        return status(session, "^Handler_(read|icp_attempts)");
    }

    private static long status(Session session, String pattern) {
        return JdbcClient.create(new SingleConnectionDataSource(session.connection(), true))
                .sql("SHOW SESSION STATUS WHERE variable_name RLIKE '" + pattern + "'")
                .query((row, number) -> row.getLong(2))
                .list()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
