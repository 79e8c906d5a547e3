package dev.txqueue.operations;

import static dev.txqueue.MessageState.BLOCKED;
import static dev.txqueue.MessageState.DEAD;
import static dev.txqueue.MessageState.DONE;
import static dev.txqueue.MessageState.READY;
import static dev.txqueue.MessageState.RUNNING;
import static dev.txqueue.MessageState.SCHEDULED;
import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.GroupBacklog;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.QueueSummary;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.store.admin.ScanPlace;
import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Counts the buffers that upkeep and operators read from a million messages and a long history. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class LargeTablesTest {

    private static final MessageFilter BIG = MessageFilter.inQueue("big");
    private static final int HISTORY = 300_000;

    private final TestDatabase database = TestDatabase.create();
    private final MeteredDataSource metered = new MeteredDataSource(database);
    private final Application application = Application.on(database).beans(metered, SimpleMeterRegistry.class);

    @AutoClose
    private final Node node = application
            .settings("txqueue.worker.enabled=false", "txqueue.metrics.sample-interval=1h")
            .start();

    /** The statistics go on saying that the tables are empty until a test analyzes them. */
    @BeforeAll
    void fill() {
        execute("""
                ALTER TABLE txqueue.message SET UNLOGGED, SET (autovacuum_enabled = false);
                ALTER TABLE txqueue.history SET UNLOGGED, SET (autovacuum_enabled = false);
                ANALYZE txqueue.message, txqueue.history;
                INSERT INTO txqueue.message (id, enqueued_at, due_at, state, priority, tier, at_most_once, queue, codec,
                                             ordering_key, group_key, died_at, dead_reason, last_error, payload)
                SELECT id, 1, due, state, 1, 1, false, 'big', 'json', key, grp, died, reason, reason, ''
                FROM (VALUES (1, 700000, 1, 0, NULL, NULL, NULL, NULL),
                             (700001, 850000, 4e15, 0, NULL, NULL, NULL, NULL),
                             (850001, 900000, 1, 3, 'key', NULL, NULL, NULL),
                             (900001, 950000, 1, 3, NULL, 'group', NULL, NULL),
                             (950001, 1000000, 1, 4, NULL, NULL, 1, 'REJECTED'))
                     AS part (first, last, due, state, key, grp, died, reason), generate_series(first, last) id;
                INSERT INTO txqueue.history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, codec, payload)
                SELECT 1000000 + n, 1, 1, 1, 4e15 + n, 0, 1, CASE WHEN n <= 100 THEN 'small' ELSE 'big' END, 'json', ''
                FROM generate_series(1, %d) n;
                ALTER SEQUENCE txqueue.message_id RESTART 2000000""".formatted(HISTORY));
        node.queue("small").header("tenant", "rare").send("x");
    }

    @Order(1)
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPageReadsLittleWhereverItIs(boolean analyzed) {
        if (analyzed) {
            execute("ANALYZE txqueue.message, txqueue.history");
        }
        Stream.of(READY, SCHEDULED, BLOCKED, DEAD, DONE)
                .forEach(state -> assertCheapPages(BIG.withState(state), ScanPlace.START));
        Stream.of(BIG, BIG.withKey("key"), BIG.withKey("group"), MessageFilter.all())
                .forEach(filter -> assertCheapPages(filter, ScanPlace.START));
        assertCheapPages(BIG.withState(READY), new ScanPlace(1, 0, 1, 1, 650_000));
        assertCheapPages(BIG.withState(BLOCKED), new ScanPlace(0, 3, 1, 1, 945_000));
        assertCheapPages(BIG.withState(DEAD), new ScanPlace(0, 4, 1, 1, 995_000));
        assertCheapPages(BIG.withState(DONE), new ScanPlace(0, 0, 1, 1, 1_010_000));
        assertCheapPages(BIG.withKey("key"), new ScanPlace(1, 3, 1, 1, 895_000));
        assertCheapPages(BIG.withKey("group"), new ScanPlace(2, 3, 1, 1, 945_000));

        for (MessageFilter few : List.of(
                MessageFilter.inQueue("small"),
                BIG.withState(RUNNING),
                BIG.withState(READY).withKey("none"))) {
            assertThat(buffers(
                            () -> assertThat(node.admin().browse(few, null, 500).next())
                                    .isNull()))
                    .as("%s", few)
                    .isLessThan(150);
        }
    }

    @Order(2)
    @Test
    void aFilterThatMatchesLittleStopsAndHandsBackACursor() {
        for (MessageFilter rare : List.of(
                BIG.withHeader("tenant", "rare"),
                MessageFilter.all().withType("Rare"),
                BIG.withState(DONE).withKey("rare"))) {
            MessagePage first = node.admin().browse(rare, null, 50);
            assertThat(first.messages()).isEmpty();
            assertThat(buffers(() -> assertThat(
                                    node.admin().browse(rare, first.next(), 50).next())
                            .isNotNull()
                            .isNotEqualTo(first.next())))
                    .isLessThan(1500);
        }
        assertThat(buffers(() -> assertThat(node.admin().deadLetterGroups("big").complete())
                        .isFalse()))
                .isLessThan(1500);
    }

    @Test
    void scrapesReadOneCappedSample() {
        node.admin().purge("small");
        long sample = buffers(
                () -> assertThat(node.admin().queues().get(0).isCapped()).isTrue());
        long exact = buffers(() -> assertThat(node.stats("big").ready()).isEqualTo(700_000));
        assertThat(sample).isLessThan(exact * 2 / 3);

        execute("DELETE FROM txqueue.message WHERE id > 999000");
        MeterRegistry registry = node.bean(MeterRegistry.class);
        assertThat(metered.transactionsOf(() ->
                        registry.getMeters().forEach(meter -> meter.measure().forEach(Measurement::getValue))))
                .isEmpty();
        assertThat(registry.get("txqueue.depth")
                        .tags("queue", "big", "state", "ready")
                        .gauge()
                        .value())
                .isEqualTo(QueueSummary.CAP);
        assertThat(registry.get("txqueue.depth")
                        .tags("queue", "big", "state", "dead")
                        .gauge()
                        .value())
                .isEqualTo(50_000);
    }

    @Test
    void threeNodesTrimHistoryInSmallBatchesWithoutADeadlock() {
        int old = HISTORY / 5;
        execute("""
                INSERT INTO txqueue.attempt (message_id, started_at, ended_at, node)
                SELECT id, 1, 1, 'n' FROM txqueue.history WHERE id % 5 = 0;
                UPDATE txqueue.history SET keep_until = id WHERE id % 5 = 0""");
        Application worker = application.settings("txqueue.metrics.sample-interval=1h");

        List<Node> workers = Stream.generate(() -> worker)
                .limit(3)
                .parallel()
                .map(Application::start)
                .toList();
        try {
            await().pollInterval(Duration.ofMillis(250)).until(() -> count("attempt") == 0);
            // Before the nodes close, which aborts a transaction that is still open.
            assertThat(metered.rollbacksOf("txqueue-upkeep")).isZero();
        } finally {
            workers.forEach(Node::close);
        }

        assertThat(count("history")).isEqualTo(HISTORY - old);
        assertThat(metered.transactionsOf("txqueue-upkeep"))
                .hasSizeGreaterThanOrEqualTo(old / 500)
                .allSatisfy(buffers -> assertThat(buffers).isLessThan(500 * 18));
    }

    @Test
    void aSearchReadsOnlyTheLastOfAMessagesAttempts() {
        long id = node.queue("flaky").send("x").id();
        execute("""
            INSERT INTO txqueue.attempt (message_id, started_at, ended_at, node, error)
            SELECT %d, 1, 1, 'n', repeat('x', 500) || ' failure ' || n FROM generate_series(1, 10000) n""".formatted(id));
        MessageFilter last = MessageFilter.all().withIds(List.of(id)).withText("failure 10000");
        try {
            assertThat(buffers(
                            () -> assertThat(node.admin().browse(last, null, 10).messages())
                                    .hasSize(1)))
                    .isBetween(1L, 100L);
        } finally {
            execute("DELETE FROM txqueue.attempt WHERE message_id = %1$d; DELETE FROM txqueue.message WHERE id = %1$d"
                    .formatted(id));
        }
    }

    @Test
    void theLargestGroupIsFoundBehindALongKey() {
        assertThat(buffers(() -> assertThat(node.admin().groupBacklogs("big", 10))
                        .containsExactly(new GroupBacklog("big", "group", GroupBacklog.CAP, true))))
                .isBetween(1L, 2000L);
    }

    private void assertCheapPages(MessageFilter filter, ScanPlace from) {
        AtomicReference<String> cursor = new AtomicReference<>(from.cursor());
        // The driver and the server switch to a cached plan after some uses of a statement.
        for (int i = 0; i < 12; i++) {
            long buffers = buffers(() -> {
                MessagePage page = node.admin().browse(filter, cursor.get(), 50);
                assertThat(page.messages()).hasSize(50);
                cursor.set(page.next());
            });
            assertThat(buffers).as("page %d of %s", i, filter).isBetween(1L, 100L);
        }
    }

    private long buffers(Runnable work) {
        return metered.transactionsOf(work).stream().mapToLong(Long::longValue).sum();
    }

    private long count(String table) {
        return database.jdbc()
                .sql("SELECT count(*) FROM txqueue." + table)
                .query(Long.class)
                .single();
    }

    private void execute(String sql) {
        new JdbcTemplate(database.dataSource()).execute(sql);
    }
}
