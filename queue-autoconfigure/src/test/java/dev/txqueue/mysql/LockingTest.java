package dev.txqueue.mysql;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.HandLeases;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.annotation.Transactional;

/** InnoDB's locks, under the default isolation of REPEATABLE READ. */
@Execution(ExecutionMode.CONCURRENT)
class LockingTest {

    @AutoClose
    private final Cluster cluster = Variant.innoDb().cluster();

    @Test
    void noDeadlockReachesSendersOrListenersOnANearlyEmptyQueue() {
        List<Node> nodes = List.of(cluster.start(Writer.class), cluster.start(Writer.class));
        List<CompletableFuture<Boolean>> senders = IntStream.range(0, 4)
                .mapToObj(sender -> inBackground(() -> IntStream.range(0, 15)
                        .allMatch(round -> reschedule(nodes.get(sender % 2), "sender " + sender, round))))
                .toList();

        senders.forEach(sender -> assertThat(sender).succeedsWithin(PATIENCE).isEqualTo(true));
        nodes.get(0).awaitDrained("q");
        assertThat(nodes.get(0).effects().of("q")).hasSize(4 * 15 * 3).doesNotHaveDuplicates();
        assertThat(nodes)
                .allSatisfy(node -> assertThat(node.handled("q", "retried")).isZero());
        assertThat(nodes.get(0).stats("later").scheduled()).isEqualTo(4);
    }

    private static boolean reschedule(Node node, String sender, int round) {
        return node.transaction().execute(status -> {
            String name = sender + " round " + round;
            node.outbox().cancel("q", "absent " + name);
            CancelResult cancelled = node.outbox().cancel("later", sender);
            node.queue("later").delay(Duration.ofDays(1)).dedupKey(sender).send(name);
            node.queue("q").send("plain " + name);
            node.queue("q").orderingKey("shared").send("ordered " + name);
            node.queue("q").dedupKey(name).send("deduplicated " + name);
            return cancelled == (round == 0 ? CancelResult.NOT_FOUND : CancelResult.CANCELLED);
        });
    }

    @Test
    void sendersThatWaitForAKeyDoNotDeadlockWhenItsHolderRollsBack() {
        Node node = cluster.start();
        Destination keyed = node.queue("q").dedupKey("contended");
        List<CompletableFuture<SendResult>> rivals = node.transaction().execute(status -> {
            keyed.send("rolled back");
            List<CompletableFuture<SendResult>> waiting = IntStream.range(0, 3)
                    .mapToObj(i -> inBackground(() -> node.transaction().execute(own -> keyed.send("rival"))))
                    .toList();
            await().until(() -> statementsNaming("'contended'") == 3);
            status.setRollbackOnly();
            return waiting;
        });

        assertThat(rivals)
                .map(CompletableFuture::join)
                .map(SendResult::duplicate)
                .containsExactlyInAnyOrder(false, true, true);
    }

    private long statementsNaming(String text) {
        return cluster.database()
                .jdbc()
                .sql(
                        "SELECT count(*) FROM information_schema.processlist"
                                + " WHERE db = database() AND id <> connection_id() AND instr(info, 'INSERT') AND instr(info, ?)")
                .param(text)
                .query(Long.class)
                .single();
    }

    @Test
    void aSecondPollerGetsRowsWhileALeaseIsStillUncommitted() {
        Node node = cluster.start();
        List<SendResult> sent = node.queue("q").sendAll(Collections.nCopies(1000, "job"));
        Store store = node.bean(Store.class);
        HandLeases leases = new HandLeases(node);

        List<Lease> second = store.worker().transact(open -> {
            leases.lease(open, leases.request(10, Long.MAX_VALUE));
            return node.bean(QueueReceiver.class).receive("q", 10, Duration.ofMinutes(1));
        });

        assertThat(second)
                .map(Lease::id)
                .isEqualTo(sent.subList(10, 20).stream().map(SendResult::id).toList());
    }

    @Test
    void expiryLocksOnlyWhatHasExpired() {
        Node node = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
        node.queue("stale").ttl(Duration.ofMillis(1)).send("job");
        node.queue("fresh").ttl(Duration.ofHours(1)).send("job");
        Store store = node.bean(Store.class);

        List<Lease> leases = await().until(
                        () -> store.worker()
                                .transact(open -> store.cancellations().expireWaiting(open, 10) == 0
                                        ? Optional.<List<Lease>>empty()
                                        : Optional.of(
                                                node.bean(QueueReceiver.class).receive("fresh", 1, PATIENCE))),
                        Optional::isPresent)
                .orElseThrow();

        assertThat(leases).hasSize(1);
    }

    @Test
    void aTransactionSeesWhatCommittedAfterItsSnapshot() {
        // MySQL has no such setting, and skips what is in MariaDB's kind of comment.
        String setting = "SET @unused = 0 /*M! , innodb_snapshot_isolation = %s */";
        for (boolean strict : List.of(false, true)) {
            String queue = "strict " + strict;
            Node node = cluster.start(cluster.application()
                    .settings("spring.datasource.hikari.connection-init-sql=" + setting.formatted(strict)));
            Destination keyed = node.queue(queue).dedupKey("k");
            node.transaction().executeWithoutResult(status -> {
                assertThat(node.effects().of(queue)).isEmpty();
                long id = inBackground(() -> keyed.send("newer")).join().id();

                assertThat(keyed.send("again")).isEqualTo(new SendResult(id, true));
                assertThat(node.outbox().cancel(queue, "k")).isEqualTo(CancelResult.CANCELLED);
                assertThat(keyed.send("last").duplicate()).isFalse();
            });
            assertThat(node.stats(queue).ready()).isEqualTo(1);
        }
    }

    @Test
    void aPublishReachesAQueueThatSubscribedAfterTheSnapshot() {
        Node node = cluster.start();
        node.transaction().executeWithoutResult(status -> {
            assertThat(node.effects().of("q")).isEmpty();
            inBackground(() -> cluster.start(Writer.class)).join();
            node.outbox().publish("news", "late");
        });
        await().until(() -> node.effects().of("q"), List.of("late")::equals);
    }

    @Test
    void aListenersConnectionGetsItsTimeoutsBack() {
        Node node = cluster.start(cluster.application()
                .beans(Writer.class)
                .settings(
                        "spring.datasource.hikari.maximum-pool-size=2",
                        "spring.datasource.hikari.connection-init-sql=SET wait_timeout = 1234"));
        node.outbox().send("q", "job");
        node.awaitDrained("q");

        DataSource pool = node.bean(DataSource.class);
        await().untilAsserted(() -> {
            try (Connection first = pool.getConnection();
                    Connection second = pool.getConnection()) {
                assertThat(List.of(first, second))
                        .map(connection -> JdbcClient.create(new SingleConnectionDataSource(connection, true))
                                .sql("SELECT @@wait_timeout")
                                .query(Integer.class)
                                .single())
                        .containsOnly(1234);
            }
        });
    }

    static class Writer {
        private final Effects effects;

        Writer(Effects effects) {
            this.effects = effects;
        }

        @QueueListener(value = "q", topic = "news")
        @Transactional
        public void on(String name) {
            effects.write("q", name);
        }
    }
}
