package dev.txqueue.upgrade;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Attempt;
import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.MessageDetails;
import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.OwnSchema;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.internal.jdbc.Micros;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** What the first release has stored is handled after the upgrade. */
@OnEveryDatabase
class StoredRowsTest {

    private static final int WAITING = 0;
    private static final int RUNNING = 1;
    private static final int DEAD_WITH_KEY = 2;
    private static final int BLOCKED = 3;
    private static final int DEAD = 4;

    private final long then =
            Micros.of(Duration.between(Instant.EPOCH, Instant.now().minusSeconds(3600)));
    private final long tomorrow = then + Micros.of(Duration.ofDays(1));

    @Test
    void everyKindOfRowSurvives(Cluster cluster) {
        OwnSchema schema = new OwnSchema(cluster).atVersionOne();
        long origin = schema.number("SELECT origin FROM ${t}schema_version");
        message(schema, "work", "waiting", WAITING, "headers = '{\"tenant\":\"a\"}'");
        long delayed = message(schema, "work", "delayed", WAITING, "due_at = " + tomorrow);
        message(schema, "work", "grouped", BLOCKED, "group_key = 'g'");
        schema.sql("INSERT INTO ${t}nudge (due_at, queue, group_key) VALUES (?, 'work', 'g')")
                .param(then)
                .update();
        long deduped = message(schema, "work", "deduped", WAITING, "dedup_key = 'once'");
        schema.sql("INSERT INTO ${t}dedup (queue, dedup_key, message_id, expires_at) VALUES ('work', 'once', ?, ?)")
                .params(deduped, tomorrow)
                .update();
        long leased = leasedWithJournal(schema);
        long dead = message(schema, "work", "dead", DEAD, death());
        long ended = ended(schema);

        message(schema, "ordered", "first", BLOCKED, "ordering_key = 'k'");
        message(schema, "ordered", "second", BLOCKED, "ordering_key = 'k'");
        schema.sql("INSERT INTO ${t}nudge (due_at, queue, ordering_key) VALUES (?, 'ordered', 'k')")
                .param(then)
                .update();
        long holder = message(schema, "ordered", "holder", DEAD_WITH_KEY, "ordering_key = 'held', " + death());
        message(schema, "ordered", "behind", BLOCKED, "ordering_key = 'held'");

        message(schema, "paused", "resumed", WAITING, "attempts = 0");
        schema.sql("INSERT INTO ${t}queue (name, paused_until) VALUES ('paused', ?)")
                .param(tomorrow)
                .update();
        schema.sql("INSERT INTO ${t}subscription VALUES ('orders', 'elsewhere', ?)")
                .param(then)
                .update();
        schema.sql("INSERT INTO ${t}schedule VALUES ('yearly', '0 0 0 1 1 *', 'UTC', ?, ?, 0)")
                .params(then, then)
                .update();

        Node node = cluster.start(
                schema.application().beans(Listeners.class).settings("txqueue.queues.work.history-retention=1h"));
        Seen seen = node.seen();

        await().untilAsserted(() -> {
            assertThat(seen.on("work"))
                    .containsExactlyInAnyOrder("waiting for a", "grouped", "deduped", "leased from 7");
            assertThat(seen.on("ordered")).containsExactly("first", "second");
            assertThat(seen.on("yearly")).containsExactly("missed tick");
        });
        assertThat(node.find(leased).log())
                .extracting(MessageDetails.LogLine::text)
                .containsExactly("halfway");
        assertThat(node.find(leased).deliveries()).extracting(Attempt::error).contains("boom");
        assertThat(node.find(ended).payload()).isEqualTo("\"ended\"");
        assertThat(node.queue("work").dedupKey("once").send("again").duplicate())
                .isTrue();
        node.outbox().topic("orders").send("published");
        assertThat(node.stats("elsewhere").ready()).isOne();
        assertThat(seen.on("paused")).isEmpty();

        node.admin().resume("paused");
        assertThat(node.admin().runNow(delayed)).isTrue();
        assertThat(node.admin().redrive(dead)).isTrue();
        assertThat(node.admin().redrive(holder)).isTrue();
        List.of("work", "ordered", "paused").forEach(node::awaitDrained);

        assertThat(seen.on("work")).hasSize(6).contains("delayed", "dead");
        assertThat(seen.on("ordered")).containsExactly("first", "second", "holder", "behind");
        assertThat(seen.on("paused")).containsExactly("resumed");
        assertThat(schema.number("SELECT origin FROM ${t}schema_version WHERE version = 1"))
                .isEqualTo(origin);
    }

    @Test
    void aRoleThatCouldSendFromSqlStillCan(Cluster cluster) throws SQLException {
        OwnSchema schema = new OwnSchema(cluster).atVersionOne();
        Assumptions.assumeTrue(schema.isOn("postgresql"), "Only PostgreSQL has the function");
        String role = "\"Sender " + UUID.randomUUID() + '"';
        String name = schema.named("${t}").replace(".", "");
        schema.sql("CREATE ROLE " + role).update();
        Stream.of(
                        "USAGE ON SCHEMA",
                        "SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA",
                        "USAGE ON ALL SEQUENCES IN SCHEMA")
                .forEach(right -> schema.sql("GRANT %s %s TO %s".formatted(right, name, role))
                        .update());

        Node node = cluster.start(schema.application());
        try (Connection connection = cluster.database().dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("SET LOCAL ROLE " + role);
            statement.execute(
                    schema.named("SELECT ${t}send('q', '1'), ${t}send('q', '2', dedup_key => 'k', group_key => 'g')"));
            connection.commit();
        }
        assertThat(schema.number("SELECT count(*) FROM ${t}message")).isEqualTo(2);
        assertThat(node.stats("q").ready()).isPositive();
    }

    /** Whatever asks for a table queues up behind a change of it that waits. */
    @Test
    void anOpenTransactionDelaysTheUpgradeAndNobodyElse(Cluster cluster) throws SQLException {
        OwnSchema schema = new OwnSchema(cluster).atVersionOne();
        Assumptions.assumeFalse(schema.isOn("h2"), "H2 gives up on a lock by itself");
        String waiting = schema.isOn("postgresql")
                ? "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = '${t}message'::regclass"
                : "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND state LIKE '%metadata lock'";
        CompletableFuture<Node> upgraded;
        try (Connection open = cluster.database().dataSource().getConnection();
                Statement statement = open.createStatement()) {
            open.setAutoCommit(false);
            statement.execute(schema.named("DELETE FROM ${t}message WHERE id = 0"));
            upgraded = inBackground(() -> cluster.start(schema.application()));
            await().until(() -> schema.number(waiting) > 0);

            assertThat(inBackground(() -> schema.number("SELECT count(*) FROM ${t}message")))
                    .succeedsWithin(PATIENCE);
            assertThat(upgraded).isNotDone();
            open.commit();
        }

        assertThat(upgraded.join().queue("q").send("a").id()).isPositive();
    }

    private long message(OwnSchema schema, String queue, String text, int state, String changes) {
        schema.sql("""
                INSERT INTO ${t}message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, codec, payload)
                VALUES (?, ?, ?, 1, 1, FALSE, ?, 'json', ?)
                """)
                .params(then, then, state, queue, ('"' + text + '"').getBytes(StandardCharsets.UTF_8))
                .update();
        long id = schema.number("SELECT max(id) FROM ${t}message");
        schema.sql("UPDATE ${t}message SET " + changes + " WHERE id = " + id).update();
        return id;
    }

    private String death() {
        return "attempts = 1, dead_reason = '%s', last_error = 'boom', died_at = %d"
                .formatted(DeadLetter.Reason.values()[0], then);
    }

    private long leasedWithJournal(OwnSchema schema) {
        long id = message(schema, "work", "leased", RUNNING, "lease_token = 5, attempts = 1");
        String ids = schema.isOn("postgresql") ? "'{" + id + "}'" : "'" + id + "'";
        schema.sql("INSERT INTO ${t}lease VALUES (5, ?, ?, 30000000, 'work', 'gone', " + ids + ")")
                .params(then, then)
                .update();
        schema.sql(
                        "INSERT INTO ${t}attempt (message_id, started_at, ended_at, node, error) VALUES (?, ?, ?, 'gone', 'boom')")
                .params(id, then, then)
                .update();
        schema.sql("INSERT INTO ${t}log_line (message_id, logged_at, line) VALUES (?, ?, 'halfway')")
                .params(id, then)
                .update();
        schema.sql("INSERT INTO ${t}progress VALUES (?, 7, 10, 'json', ?)")
                .params(id, new byte[] {'7'})
                .update();
        return id;
    }

    private long ended(OwnSchema schema) {
        long id = message(schema, "work", "ended", WAITING, "attempts = 1");
        schema.sql("""
                INSERT INTO ${t}history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, codec, payload)
                SELECT id, enqueued_at, due_at, due_at, ?, attempts, priority, queue, codec, payload FROM ${t}message WHERE id = ?
                """).params(tomorrow, id).update();
        schema.sql("DELETE FROM ${t}message WHERE id = " + id).update();
        return id;
    }

    record Listeners(Seen seen) {

        @QueueListener("work")
        void work(String text, Delivery delivery) {
            String tenant = delivery.headers().get("tenant");
            seen.add(
                    "work",
                    text
                            + (tenant == null ? "" : " for " + tenant)
                            + delivery.lastCheckpoint(Integer.class)
                                    .map(step -> " from " + step)
                                    .orElse(""));
        }

        @QueueListener("ordered")
        void ordered(String text) {
            seen.add("ordered", text);
        }

        @QueueListener("paused")
        void paused(String text) {
            seen.add("paused", text);
        }

        @QueueListener(value = "yearly", cron = "0 0 0 1 1 *", zone = "UTC")
        void yearly() {
            seen.add("yearly", "missed tick");
        }
    }
}
