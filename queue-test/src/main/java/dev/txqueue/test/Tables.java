package dev.txqueue.test;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.Priority;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * TxQueue's tables as one test found them. Ids rise, so the test's messages are those above the highest id at its start.
 * The others may be a developer's own, and are never shown, delivered or deleted.
 */
final class Tables {

    /** The tables that have rows about a message, each with the column for its id. */
    private static final Map<String, String> BY_MESSAGE = Map.of(
            "message",
            "id",
            "history",
            "id",
            "dedup",
            "message_id",
            "attempt",
            "message_id",
            "log_line",
            "message_id",
            "progress",
            "message_id",
            "reply",
            "request_id",
            "workflow_record",
            "workflow_id",
            "workflow_signal",
            "workflow_id",
            "workflow_call",
            "workflow_id");

    private static final List<String> BY_QUEUE = List.of("nudge", "lease");
    private static final List<String> SMALL =
            List.of("queue", "queue_group", "subscription", "schedule_rule", "schedule_state", "schedule_note");
    private static final Priority[] PRIORITIES = Priority.values();

    private final String prefix;
    private final long lastOlderId;
    private final Map<String, List<Map<String, @Nullable Object>>> found = new HashMap<>();

    Tables(Session session, String prefix) {
        this.prefix = prefix;
        String highest = BY_MESSAGE.entrySet().stream()
                .map(table ->
                        "(SELECT coalesce(max(%s), 0) FROM %s%s)".formatted(table.getValue(), prefix, table.getKey()))
                .collect(Collectors.joining(", ", "SELECT greatest(", ")"));
        JdbcTemplate jdbc = jdbcTemplate(session);
        this.lastOlderId = jdbc.query(highest, (row, number) -> row.getLong(1)).get(0);
        SMALL.forEach(table -> found.put(table, jdbc.queryForList("SELECT * FROM " + prefix + table)));
    }

    static JdbcTemplate jdbcTemplate(Session session) {
        return new JdbcTemplate(new SingleConnectionDataSource(session.connection(), true));
    }

    boolean isOlder(long id) {
        return id <= lastOlderId;
    }

    /** The test's messages above this id that have not ended, in sending order. */
    List<SentMessage> messages(Session session, long after, Codecs codecs) {
        return jdbcTemplate(session)
                .query(
                        "SELECT * FROM " + prefix + "message WHERE id > ? ORDER BY id",
                        (row, number) -> read(row, codecs),
                        Math.max(after, lastOlderId));
    }

    /** The test's waiting messages that are past their ttl. */
    List<Long> staleIds(Session session) {
        return jdbcTemplate(session)
                .query(
                        "SELECT id FROM " + prefix + "message WHERE id > ? AND expires_at <= ? AND state IN (0, 3)",
                        (row, number) -> row.getLong(1),
                        lastOlderId,
                        session.now());
    }

    /** Has the schedules that are there already count from now, whatever they did in an earlier run. */
    void restartSchedules(Session session) {
        JdbcTemplate jdbc = jdbcTemplate(session);
        for (Map<String, @Nullable Object> schedule : requireNonNull(found.get("schedule_rule"))) {
            jdbc.update("DELETE FROM " + prefix + "schedule_state WHERE id = ?", schedule.get("id"));
            jdbc.update(
                    "UPDATE " + prefix + "schedule_rule SET changed_at = ? WHERE id = ?",
                    session.now(),
                    schedule.get("id"));
            ScheduleNotes.changed(session, ((Number) requireNonNull(schedule.get("id"))).longValue());
        }
    }

    /** Undoes what the test has committed. */
    void restore(Session session) {
        JdbcTemplate jdbc = jdbcTemplate(session);
        BY_MESSAGE.forEach(
                (table, id) -> jdbc.update("DELETE FROM " + prefix + table + " WHERE " + id + " > ?", lastOlderId));
        // The test's pause of a group has blocked the group's older messages too.
        jdbc.update("INSERT INTO " + prefix + "nudge (due_at, queue, group_key) SELECT 1, queue, group_key FROM "
                + prefix + "queue_group WHERE paused_until > 0");
        for (String table : BY_QUEUE) {
            jdbc.update(
                    "DELETE FROM " + prefix + table + " WHERE queue NOT IN (SELECT queue FROM " + prefix + "message)");
        }
        found.forEach((table, rows) -> {
            if (!rows.equals(jdbc.queryForList("SELECT * FROM " + prefix + table))) {
                jdbc.update("DELETE FROM " + prefix + table);
                rows.forEach(row ->
                        jdbc.update(insert(table, row.keySet()), row.values().toArray()));
            }
        });
    }

    private String insert(String table, Set<String> columns) {
        return "INSERT INTO %s%s (%s) VALUES (%s)"
                .formatted(
                        prefix,
                        table,
                        String.join(", ", columns),
                        String.join(", ", Collections.nCopies(columns.size(), "?")));
    }

    private static SentMessage read(ResultSet row, Codecs codecs) throws SQLException {
        long dueAt = row.getLong("due_at");
        long expiresAt = row.getLong("expires_at");
        long debounceBy = row.getLong("debounce_by");
        String type = row.getString("type");
        return new SentMessage(
                row.getLong("id"),
                row.getString("queue"),
                DeadLetter.Reason.NO_SUBSCRIBER.name().equals(row.getString("dead_reason")),
                new StoredPayload(
                        codecs,
                        type,
                        row.getString("source_type"),
                        new Encoded(row.getString("codec"), row.getBytes("payload"))),
                Headers.read(row.getString("headers")),
                new SentMessage.Options(
                        Micros.toDuration(dueAt - row.getLong("enqueued_at")),
                        expiresAt == 0 ? null : Micros.toDuration(expiresAt - dueAt),
                        PRIORITIES[row.getInt("priority")],
                        row.getString("ordering_key"),
                        row.getString("group_key"),
                        debounceBy == 0 ? row.getString("dedup_key") : null,
                        debounceBy == 0 ? null : row.getString("dedup_key"),
                        debounceBy == 0 ? null : Micros.toDuration(debounceBy - row.getLong("enqueued_at"))));
    }
}
