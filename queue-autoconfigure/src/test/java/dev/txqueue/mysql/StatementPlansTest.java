package dev.txqueue.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.store.mysql.MySqlDialect;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Runs every statement against full tables, whose statistics are out of date, and counts the rows that it reads. */
class StatementPlansTest {

    private static final int ROWS = 1000;
    private static final int FEW = 300;

    /** These have to read all of something, and say what. */
    private static final Map<String, String> READ_ALL = Map.ofEntries(
            Map.entry("count-open-calls", "a workflow's open calls, for its page"),
            Map.entry("calling-records", "a workflow's records, for its page"),
            Map.entry("show-records", "a workflow's records, for its page"),
            Map.entry("workflows-with-rows", "the records that are about to be erased"),
            Map.entry("read-rates", "every queue's counts in a window"),
            Map.entry(
                    "queues-with-messages", "an index, until the statistics show that it can skip from queue to queue"),
            Map.entry("paused-queues", "the one row of each queue"),
            Map.entry("slow-groups", "the groups that have limits, every ten minutes"),
            Map.entry("limited-groups", "past those whose limits have run out"),
            Map.entry("erase-records", "a workflow's records"),
            Map.entry("erase-calls", "a workflow's calls"),
            Map.entry("ids-of-ordering-keys", "a key's messages, which move together"),
            Map.entry("idle-nudges", "a queue's nudges, for a purge"));

    private static final Pattern PARAMETER = Pattern.compile(":([a-zA-Z]+)");

    /** Every other parameter is the number 1. Ids, times and keys lie in the middle of what the tables hold. */
    private static final Map<String, Object> VALUES = Map.ofEntries(
            Map.entry("queue", "q"),
            Map.entry("queues", List.of("q", "other")),
            Map.entry("destination", "q"),
            Map.entry("topic", "q"),
            Map.entry("key", "k"),
            Map.entry("keys", List.of("k", "k500")),
            Map.entry("group", "g"),
            Map.entry("groups", List.of("g", "other")),
            Map.entry("name", "k500"),
            Map.entry("node", "k500"),
            Map.entry("headers", "%"),
            Map.entry("payload", new byte[1]),
            Map.entry("result", new byte[1]),
            Map.entry("checkpoint", new byte[1]),
            Map.entry("id", 500),
            Map.entry("now", 500),
            Map.entry("until", 500),
            Map.entry("to", 500),
            Map.entry("last", 10),
            Map.entry("state", 3),
            Map.entry("limit", 10),
            Map.entry("cap", 10));

    @AutoClose
    private final Cluster cluster = Variant.innoDb().cluster();

    @Test
    void noStatementReadsMoreThanItNeeds() throws IOException {
        Store store = cluster.start(cluster.application()
                        .settings("txqueue.worker.enabled=false", "txqueue.metrics.sample-interval=1h"))
                .bean(Store.class);
        Map<String, String> statements = statements();
        assertThat(statements)
                .hasSizeGreaterThan(150)
                .containsKeys(READ_ALL.keySet().toArray(String[]::new));
        Map<String, Long> reads = new TreeMap<>();

        // Uncommitted, so that the node's own threads leave the rows alone.
        store.worker().within(Patience.PATIENCE).change(session -> {
            Runnable empty = session.savepoint();
            fill(session);
            assertAll(statements.keySet().stream()
                    .map(name -> () -> reads.put(name, rowsRead(session, name, statements.get(name)))));
            empty.run();
        });

        reads.keySet().removeAll(READ_ALL.keySet());
        reads.values().removeIf(rows -> rows < FEW);
        assertThat(reads).isEmpty();
    }

    private static long rowsRead(Session session, String name, String text) {
        // An included list of columns may have parameters too.
        Sql sql = session.sql(name).with("text", "x").with("bytes", 1);
        VALUES.forEach(sql::with);
        PARAMETER
                .matcher(text)
                .results()
                .forEach(found -> sql.with(found.group(1), VALUES.getOrDefault(found.group(1), 1)));
        if (text.contains(":ids") || text.contains(":tokens")) {
            sql.in(text.contains(":ids") ? "ids" : "tokens", List.of(1L, 3L, 500L));
        } else if (text.contains(":keys")) {
            sql.in("keys", List.of("k", "k500"));
        }
        Runnable undo = session.savepoint();
        long before = LeaseCostTest.rowsRead(session);
        sql.execute(PreparedStatement::getUpdateCount);
        long rows = LeaseCostTest.rowsRead(session) - before;
        undo.run();
        return rows;
    }

    /** All that have a plan, by name. */
    private static Map<String, String> statements() throws IOException {
        Map<String, String> statements = new TreeMap<>();
        for (String folder : new MySqlDialect(false).statementFolders()) {
            for (Resource file : new PathMatchingResourcePatternResolver()
                    .getResources("classpath*:dev/txqueue/internal/sql/" + folder + "/*.sql")) {
                Stream.of(file.getContentAsString(StandardCharsets.UTF_8).split("(?m)^-- name: "))
                        .skip(1)
                        .map(block -> block.replaceAll("(?m)^ *--.*", "").split("\n", 2))
                        .forEach(block -> statements.put(block[0], block[1]));
            }
        }
        statements.keySet().removeIf(name -> name.endsWith("-columns"));
        statements.values().removeIf(text -> !text.matches("(?s).*\\b(FROM|UPDATE) .*") || text.contains("VALUES ("));
        return statements;
    }

    /** Each kind of row lies all in one queue, key or workflow, and again with one of its own. */
    private void fill(Session session) {
        String message = "message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, codec, payload, ";
        String row = "1, 1, FALSE, 'q', 'json', '1', ";
        insert(session, message + "id, ordering_key, died_at)", "1, i, if(i = 1, 1, 3), " + row + "i, 'k', 1");
        insert(session, message + "id, group_key)", "1, i, 3, " + row + "1000 + i, 'g'");
        insert(session, message + "id, dedup_key, expires_at)", "1, i, 0, " + row + "2000 + i, concat('k', i), i");
        insert(session, message + "id, dead_reason, died_at)", "1, i, 4, " + row + "3000 + i, 'REJECTED', i");
        insert(session, "nudge (due_at, queue, ordering_key)", "i, 'q', 'k'");
        insert(session, "dedup (queue, dedup_key, message_id, expires_at)", "'q', concat('k', i), i, i");
        insert(session, "queue (name)", "concat('q', i)");
        insert(
                session,
                "queue_group (queue, group_key, paused_until, rate_spent, expires_at)",
                "'q', concat('k', i), 0, 0, i");
        insert(session, "reply (request_id, expires_at)", "i, i");
        insert(session, "attempt (message_id, started_at, ended_at, node)", "i, 1, 1, 'n'");
        insert(session, "log_line (message_id, logged_at, line)", "i, 1, 'line'");
        insert(session, "progress (message_id)", "i");
        insert(
                session,
                "history (id, enqueued_at, due_at, ended_at, keep_until, attempts, priority, queue, codec, payload, dedup_key)",
                "5000 + i, 1, 1, 1, i, 1, 1, 'q', 'json', '1', concat('k', i)");
        insert(
                session,
                "throughput (queue, step_at, node, sent, acked, retried, dead)",
                "concat('q', i), i, 'n', 1, 1, 1, 1");
        insert(session, "schedule_rule (id, destination, name, removed)", "i, 'q', concat('k', i), FALSE");
        insert(
                session,
                "schedule_state (id, counts_from, next_at, visit_at, awaits_end, run_ids)",
                "i, 0, i, i, FALSE, ''");
        insert(session, "schedule_note (schedule_id, noted_at, run_ended)", "i, 1, TRUE");
        for (String workflow : List.of("1", "1000 + i")) {
            insert(
                    session,
                    "workflow_record (workflow_id, ordinal, lease_token, began_at, recorded_at, due_at, first_call, last_call,"
                            + " calls, occurrence, name, kind, state)",
                    workflow + ", i, 1, 1, 1, 1, 1, 1000, 1, 1, 'k', 'CALL', 'WAITING'");
            insert(session, "workflow_call (workflow_id, message_id, ended)", workflow + ", i, FALSE");
            insert(session, "workflow_call (workflow_id, message_id, ended)", workflow + ", 1000 + i, TRUE");
        }
        insert(session, "workflow_signal (workflow_id, sent_at, name, codec, payload)", "i, 1, 'k500', 'json', '1'");
    }

    private void insert(Session session, String into, String values) {
        JdbcClient.create(new SingleConnectionDataSource(session.connection(), true))
                .sql(cluster.inTables(
                        "INSERT INTO ${t}%s WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT %s FROM n"
                                .formatted(into, ROWS, values)))
                .update();
    }
}
