package dev.txqueue.internal.store.admin;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Attempt;
import dev.txqueue.DeadLetter;
import dev.txqueue.GroupBacklog;
import dev.txqueue.HeldKey;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Priorities;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.Journal;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads queues and messages for operators. */
public final class Inspection {

    private static final String STATS_OF_QUEUES = "stats-of-queues";
    private static final String HOLDS_OF_QUEUES = "held-keys-of-queues";
    /** What one statement for many queues may read in each state, so that it ends well inside its deadline. */
    private static final long ROWS_AT_ONCE = 1_000_000;

    private final Journal journal;
    private final boolean manyAtOnce;

    /** @param manyAtOnce whether the database has the statements that read many queues */
    public Inspection(Journal journal, boolean manyAtOnce) {
        this.manyAtOnce = manyAtOnce;
        this.journal = journal;
    }

    /** Counts from one snapshot. Counting stops at about {@code cap} messages in each state. */
    public QueueStats stats(Session session, String queue, long cap) {
        return manyAtOnce
                ? ofQueues(session, STATS_OF_QUEUES, List.of(queue), cap).single(Inspection::counts)
                : session.sql("stats").with("queue", queue).with("cap", cap).single(Inspection::counts);
    }

    /** The same for many queues. Where the database can, one statement counts a few hundred, all but the deep ones. */
    public Map<String, QueueStats> stats(Session session, List<String> queues, long cap) {
        Map<String, QueueStats> stats = new TreeMap<>();
        for (List<String> some : manyAtOnce ? Sql.chunks(queues) : List.<List<String>>of()) {
            long share = Math.min(cap, ROWS_AT_ONCE / some.size());
            ofQueues(session, STATS_OF_QUEUES, some, share)
                    .list(row -> Map.entry(row.getString("name"), counts(row)))
                    .forEach(counted -> {
                        QueueStats it = counted.getValue();
                        if (share == cap || it.ready() + it.scheduled() + it.blocked() + it.dead() < share) {
                            stats.put(counted.getKey(), it);
                        }
                    });
        }
        queues.forEach(queue -> stats.computeIfAbsent(queue, deep -> stats(session, deep, cap)));
        return stats;
    }

    /** A dead letter that holds back its ordering key. */
    public record Hold(String queue, String key, long deadLetterId) {}

    /** The oldest few holds of each queue, given how many dead letters each has. It reads as {@link #stats} does. */
    public List<Hold> holds(Session session, Map<String, Long> deadLetters, int limit) {
        List<String> shallow = deadLetters.entrySet().stream()
                .filter(it -> manyAtOnce && it.getValue() <= ROWS_AT_ONCE / deadLetters.size())
                .map(Map.Entry::getKey)
                .toList();
        List<Hold> holds = new ArrayList<>();
        if (!shallow.isEmpty()) {
            holds.addAll(ofQueues(session, HOLDS_OF_QUEUES, shallow, QueueSummary.CAP)
                    .with("limit", limit)
                    .list(row -> hold(row.getString("name"), row)));
        }
        deadLetters.keySet().stream()
                .filter(queue -> !shallow.contains(queue))
                .forEach(queue -> holds.addAll(heldKeysOf(session, queue, limit).list(row -> hold(queue, row))));
        return holds;
    }

    public List<String> queuesWithMessages(Session session) {
        return session.sql("queues-with-messages").list(row -> row.getString(1));
    }

    /** Looks among the oldest {@link QueueSummary#CAP} dead letters. */
    public List<HeldKey> heldKeys(Session session, String queue, int limit) {
        return heldKeysOf(session, queue, limit)
                .list(row -> new HeldKey(
                        queue,
                        row.getString("ordering_key"),
                        row.getLong("id"),
                        Micros.toInstant(row.getLong("died_at")),
                        session.sql("count-behind-key")
                                .with("queue", queue)
                                .with("key", row.getString("ordering_key"))
                                .with("cap", HeldKey.CAP)
                                .single(count -> count.getLong(1))));
    }

    public List<GroupBacklog> groupBacklogs(Session session, String queue, int limit) {
        return session.sql("group-backlogs")
                .with("queue", queue)
                .with("cap", GroupBacklog.CAP)
                .with("limit", limit)
                .list(row -> new GroupBacklog(
                        queue, row.getString(1), row.getLong(2), row.getLong(3) >= 2 * GroupBacklog.CAP));
    }

    /** Describes what has kept the database from removing deleted rows for longest, if that is over this age. */
    public Optional<String> vacuumBlocker(Session session, Duration age) {
        return session.sql("vacuum-blocker").with("age", Micros.of(age)).first(row -> row.getString(1));
    }

    public Optional<MessageDetails> find(Session session, long id) {
        return session.sql("read-message")
                .with("id", id)
                .first(row -> details(session, row, state(row, session.now()), row.getLong("expires_at"), reason(row)))
                .or(() -> session.sql("read-history")
                        .with("id", id)
                        .first(row -> details(session, row, MessageState.DONE, 0, null)));
    }

    /** The latest with this dedup or debounce key. History is read last, so that an ack meanwhile hides nothing. */
    public Optional<MessageDetails> find(Session session, String queue, String key) {
        return Stream.of("last-with-key", "last-with-key-in-history")
                .flatMap(statement -> DedupKeys.sql(session, statement, queue, key).longs().stream())
                .sorted(Comparator.reverseOrder())
                .flatMap(id -> find(session, id).stream())
                .findFirst();
    }

    /** A dead letter, and its payload as it was encoded. */
    public record Letter(DeadLetter letter, Encoded payload) {}

    /** A dead letter, or one that has been discarded but whose listeners have yet to hear of it. */
    public Optional<Letter> deadLetter(Session session, long id) {
        return Stream.of("read-letter", "read-discarded-letter")
                .flatMap(statement -> session.sql(statement).with("id", id).list(row -> letter(session, row)).stream())
                .findFirst();
    }

    private static Sql ofQueues(Session session, String statement, List<String> queues, long cap) {
        return session.sql(statement)
                .with("queues", queues.toArray(String[]::new))
                .with("cap", cap);
    }

    private static Sql heldKeysOf(Session session, String queue, int limit) {
        return session.sql("held-keys")
                .with("queue", queue)
                .with("cap", QueueSummary.CAP)
                .with("limit", limit);
    }

    private static Hold hold(String queue, ResultSet row) throws SQLException {
        return new Hold(queue, row.getString("ordering_key"), row.getLong("id"));
    }

    private static QueueStats counts(ResultSet row) throws SQLException {
        return new QueueStats(
                row.getLong("ready"),
                row.getLong("scheduled"),
                row.getLong("blocked"),
                row.getLong("running"),
                row.getLong("dead"),
                age(row, "oldest_due"),
                age(row, "oldest_lease"));
    }

    private Letter letter(Session session, ResultSet row) throws SQLException {
        long id = row.getLong("id");
        Encoded payload = payload(row);
        DeadLetter letter = new DeadLetter(
                id,
                row.getString("queue"),
                row.getString("type"),
                row.getString("ordering_key"),
                Headers.read(row.getString("headers")),
                payload.text(),
                requireNonNull(reason(row)),
                row.getInt("attempts"),
                lastError(row),
                journal.attempts(session, id),
                Micros.toInstant(row.getLong("enqueued_at")),
                Micros.toInstant(row.getLong("died_at")));
        return new Letter(letter, payload);
    }

    private MessageDetails details(
            Session session, ResultSet row, MessageState state, long expiresAt, DeadLetter.@Nullable Reason reason)
            throws SQLException {
        long id = row.getLong("id");
        Encoded payload = payload(row);
        Encoded result = state == MessageState.DONE && row.getString("result_codec") != null
                ? new Encoded(row.getString("result_codec"), row.getBytes("result"))
                : null;
        return new MessageDetails(
                id,
                row.getString("queue"),
                state,
                row.getString("type"),
                priority(row),
                row.getString("ordering_key"),
                row.getString("group_key"),
                key(row, false),
                key(row, true),
                Headers.read(row.getString("headers")),
                row.getString("codec"),
                payload.text(),
                base64UnlessText(payload),
                Micros.toInstant(row.getLong("enqueued_at")),
                Micros.toInstant(row.getLong("due_at")),
                expiresAt == 0 ? null : Micros.toInstant(expiresAt),
                row.getInt("attempts"),
                reason,
                deliveries(session, row, state),
                state == MessageState.RUNNING ? holder(session, row.getLong("lease_token")) : null,
                journal.lines(session, id),
                journal.lastProgress(session, id).orElse(null),
                result == null ? null : result.text(),
                result == null ? null : base64UnlessText(result));
    }

    private static @Nullable String base64UnlessText(Encoded stored) {
        return Arrays.equals(stored.text().getBytes(StandardCharsets.UTF_8), stored.bytes())
                ? null
                : Base64.getEncoder().encodeToString(stored.bytes());
    }

    /** History holds the delivery that succeeded, unless an earlier release wrote it to the journal. */
    private List<Attempt> deliveries(Session session, ResultSet row, MessageState state) throws SQLException {
        List<Attempt> deliveries = new ArrayList<>(journal.attempts(session, row.getLong("id")));
        if (state == MessageState.DONE && row.getString("node") != null) {
            deliveries.add(new Attempt(
                    Micros.toInstant(row.getLong("started_at")),
                    Micros.toInstant(row.getLong("ended_at")),
                    row.getString("node"),
                    null,
                    null));
        }
        return List.copyOf(deliveries);
    }

    static MessageState state(ResultSet row, long now) throws SQLException {
        return State.shown(row.getInt("state"), row.getLong("due_at"), row.getString("ordering_key"), now);
    }

    /** One column holds either a dedup key or a debounce key. */
    static @Nullable String key(ResultSet row, boolean debounced) throws SQLException {
        return (row.getLong("debounce_by") != 0) == debounced ? row.getString("dedup_key") : null;
    }

    static Priority priority(ResultSet row) throws SQLException {
        return Priorities.of(row.getInt("priority"));
    }

    static String lastError(ResultSet letter) throws SQLException {
        return Objects.requireNonNullElse(letter.getString("last_error"), "No queue is subscribed to the topic");
    }

    private static MessageDetails.@Nullable Holder holder(Session session, long token) {
        return session.sql("read-lease")
                .with("token", token)
                .first(row -> new MessageDetails.Holder(row.getString(1), Micros.toInstant(row.getLong(2))))
                .orElse(null);
    }

    static DeadLetter.@Nullable Reason reason(ResultSet row) throws SQLException {
        String reason = row.getString("dead_reason");
        return reason == null ? null : DeadLetter.Reason.valueOf(reason);
    }

    static Encoded payload(ResultSet row) throws SQLException {
        return new Encoded(row.getString("codec"), row.getBytes("payload"));
    }

    private static Duration age(ResultSet row, String column) throws SQLException {
        long since = row.getLong(column);
        return since == 0 ? Duration.ZERO : Micros.toDuration(Math.max(0, row.getLong("now") - since));
    }
}
