package dev.txqueue.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.Destination;
import dev.txqueue.Priority;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.PostgresServer;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.observation.Monitor;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.ReadMeter;
import dev.txqueue.internal.store.ReadMeter.Reads;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Isolation;

/** Counts what a lease reads with a small backlog and with a huge one. */
class FlatCostTest {

    private static final int HUGE = 500_000;
    private static final int LEASE = 10;
    private static final int LEASES = 4;

    /** A server of its own: no vacuum corrects its statistics, and no other test holds a snapshot on it. */
    @AutoClose
    private static final PostgresServer SERVER =
            PostgresServer.embedded(Map.of("autovacuum", "off", "wal_level", "minimal", "max_wal_senders", "0"));

    private final TestDatabase database = SERVER.createDatabase();
    private final JdbcClient jdbc = database.jdbc();

    @AutoClose
    private final Node node =
            Application.on(database).settings("txqueue.worker.enabled=false").start();

    private final Destination queue = node.queue("q");
    private SteppedPoller poller;
    private ReadMeter meter;

    /** While a depth sample's snapshot lasts, each scan from the head crosses what the leases before it deleted. */
    @BeforeEach
    void stopSampling() {
        node.bean(Monitor.class).stop();
    }

    @Test
    void aPlanCachedWhileTheTableWasEmptyServes500000ReadyMessages() {
        polling(() -> {
            jdbc.sql("VACUUM ANALYZE").update();
            assertFlat(1000, HUGE, LEASE, count -> fill(queue, count));
        });
    }

    @Test
    @Slow
    void aLeasePassesOver500000DelayedUrgentMessages() {
        polling(() -> assertFlat(1000, HUGE, LEASE, this::fillWithDelayed));
    }

    @Test
    @Slow
    void aKeyWith500000BehindItGivesItsNextAsCheaply() {
        polling(() -> assertFlat(1000, HUGE, 1, count -> fill(queue.orderingKey("busy"), count)));
    }

    /** The small backlog is large enough for each lease to unblock as many keys as it may. */
    @Test
    @Slow
    void aLeaseCostsTheSameWith500000Keys() {
        polling(() -> assertFlat(5000, HUGE, LEASE, this::fillWithKeys));
    }

    @Test
    void aSweepPlacesTheCursorBehindStaleMessages() {
        polling(() -> {
            queue.at(Instant.EPOCH).ttl(Duration.ofHours(1)).sendAll(Collections.nCopies(100, "stale"));
            long fresh = queue.send("fresh").id();

            assertThat(poller.sweep().heads())
                    .extracting(head -> head.position().id())
                    .containsExactly(fresh);
        });
    }

    @Test
    void anIdleKeyLeavesNothingBehind() {
        polling(() -> {
            long before = rowsInAllTables();
            fillWithKeys(3000);

            poller.drain();

            assertThat(rowsInAllTables()).isEqualTo(before);
        });
    }

    @Test
    void unkeyedLeasingStaysFlatUnderAnOpenSnapshot() {
        polling(() -> {
            fill(queue, 51_000);
            node.transaction(Isolation.REPEATABLE_READ).executeWithoutResult(snapshot -> {
                JdbcClient.create(node.bean(DataSource.class))
                        .sql("SELECT 1")
                        .query()
                        .singleValue();
                Reads early = dearestOf(() -> assertThat(poller.lease(LEASE)).isEqualTo(LEASE));
                for (int i = 0; i < 50; i++) {
                    poller.lease(1000);
                }
                poller.lease(LEASE);

                assertAsCheap(
                        early, dearestOf(() -> assertThat(poller.lease(LEASE)).isEqualTo(LEASE)));
                assertThat(dearestFromTheHead(LEASE).entries())
                        .as("the snapshot keeps the acknowledged messages' index entries")
                        .isGreaterThan(50_000);
            });
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2000})
    void wrongStatisticsNeverGiveMoreThanWasAskedFor(int analyzedElsewhere) {
        polling(() -> {
            node.queue("elsewhere").sendAll(Collections.nCopies(analyzedElsewhere, "payload"));
            jdbc.sql("VACUUM ANALYZE").update();
            fill(queue.priority(Priority.HIGH), 5);
            fill(queue, 2000);
            fillWithKeys(100);

            for (int max : List.of(1, 2, 7, 1, 100, 1, 3, 1, 2, 1, 500, 1)) {
                poller.rewind();
                assertThat(poller.lease(max)).isEqualTo(max);
                assertThat(count("message WHERE lease_token IS NOT NULL")).isEqualTo(max);
            }
        });
    }

    @Test
    void theseTestsNoticeAMissingIndex() {
        jdbc.sql("DROP INDEX txqueue.message_waiting").update();

        polling(() -> assertThatThrownBy(() -> assertFlat(1000, 20_000, LEASE, this::fillWithDelayed))
                .hasMessageContaining("buffers read"));
    }

    /** Has the plans cached while the tables are empty, and measures with those and with fresh statistics. */
    private void assertFlat(int few, int many, int leased, IntConsumer fill) {
        for (int i = 0; i < 6; i++) {
            queue.send("payload");
            queue.orderingKey("warm-up").send("payload");
            poller.drain();
            poller.sweep();
        }
        fill.accept(few);
        Reads small = dearestFromTheHead(leased);

        fill.accept(many - few);
        assertAsCheap(small, dearestFromTheHead(leased));

        jdbc.sql("ANALYZE").update();
        assertAsCheap(small, dearestFromTheHead(leased));
    }

    /** A larger index is a level or two deeper, so each descent reads more buffers. */
    private static void assertAsCheap(Reads small, Reads large) {
        assertThat(small.buffers()).isPositive();
        assertThat(large.buffers()).as("buffers read, up from %s", small).isLessThan(3 * small.buffers());
        assertThat(large.entries()).as("entries scanned, up from %s", small).isLessThan(2 * small.entries());
    }

    private Reads dearestFromTheHead(int leased) {
        return dearestOf(() -> {
            poller.sweep();
            poller.rewind();
            assertThat(poller.lease(LEASE)).isEqualTo(leased);
        });
    }

    private Reads dearestOf(Runnable lease) {
        return Stream.generate(() -> meter.of(lease))
                .limit(LEASES)
                .reduce(Reads::max)
                .orElseThrow();
    }

    private void fillWithDelayed(int count) {
        fill(queue.priority(Priority.HIGH).delay(Duration.ofHours(1)), count);
        fill(queue, 2 * LEASES * LEASE);
    }

    private void fill(Destination destination, int count) {
        copy(destination.send("payload").id(), count - 1, "ordering_key");
    }

    private void fillWithKeys(int count) {
        long first = queue.orderingKey("key").send("payload").id();
        copy(first, count - 1, "id || '-' || n");
        jdbc.sql("""
                INSERT INTO txqueue.nudge (due_at, queue, ordering_key)
                SELECT enqueued_at, queue, ordering_key FROM txqueue.message WHERE id > ?""").param(first).update();
    }

    /** Far quicker than sending each. */
    private void copy(long id, int copies, String key) {
        String columns = "enqueued_at, due_at, state, priority, tier, at_most_once, queue, codec, payload";
        jdbc.sql("""
                INSERT INTO txqueue.message (%1$s, ordering_key)
                SELECT %1$s, %2$s FROM txqueue.message, generate_series(1, ?) n WHERE id = ?""".formatted(columns, key)).params(copies, id).update();
    }

    /** Leaves out what a node writes about itself as time passes. */
    private long rowsInAllTables() {
        return jdbc
                .sql(
                        "SELECT tablename FROM pg_tables WHERE schemaname = 'txqueue' AND tablename NOT IN ('node', 'throughput')")
                .query(String.class)
                .list()
                .stream()
                .mapToLong(this::count)
                .sum();
    }

    private long count(String rows) {
        return jdbc.sql("SELECT count(*) FROM txqueue." + rows)
                .query(Long.class)
                .single();
    }

    /** Runs a test on one of the worker's own connections, which is where plans are cached. */
    private void polling(Runnable test) {
        Store store = node.bean(Store.class);
        store.worker().within(Duration.ofMinutes(5)).call(session -> {
            poller = new SteppedPoller(
                    store, session, "q", node.bean(QueuePolicies.class).of("q"));
            meter = new ReadMeter(session);
            test.run();
            return true;
        });
    }
}
