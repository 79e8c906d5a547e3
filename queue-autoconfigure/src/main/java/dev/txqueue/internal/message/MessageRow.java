package dev.txqueue.internal.message;

import dev.txqueue.Priority;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What decides a message's next state, as it stood when it was read. Times that are not set are zero. */
public class MessageRow {

    /** After this many lost leases a message is a suspect, and a node holds one suspect at a time. */
    public static final int CRASHES_OF_A_SUSPECT = 2;

    private final long id;
    private final long token;
    private final int state;
    private final long enqueuedAt;
    private final long dueAt;
    private final long expiresAt;
    private volatile long failingSince;
    private final long unknownSince;
    private volatile int attempts;
    private final int crashes;
    private final Priority priority;
    private final boolean atMostOnce;
    private final boolean wantsReply;
    private final boolean started;
    private final boolean cancelled;
    private final String queue;
    private final @Nullable String orderingKey;
    private final @Nullable String group;
    private final @Nullable String dedupKey;
    private final long debounceBy;
    private final @Nullable String watcher;
    private final @Nullable String deadReason;

    /** Reads the statements' {@code row-columns}. */
    public MessageRow(ResultSet row) throws SQLException {
        this(row, 0);
    }

    MessageRow(ResultSet row, int column) throws SQLException {
        id = row.getLong(++column);
        token = row.getLong(++column);
        state = row.getInt(++column);
        enqueuedAt = row.getLong(++column);
        dueAt = row.getLong(++column);
        expiresAt = row.getLong(++column);
        failingSince = row.getLong(++column);
        unknownSince = row.getLong(++column);
        attempts = row.getInt(++column);
        crashes = row.getInt(++column);
        priority = Priorities.of(row.getInt(++column));
        atMostOnce = row.getBoolean(++column);
        wantsReply = row.getBoolean(++column);
        started = row.getBoolean(++column);
        cancelled = row.getBoolean(++column);
        queue = row.getString(++column);
        orderingKey = row.getString(++column);
        group = row.getString(++column);
        dedupKey = row.getString(++column);
        debounceBy = row.getLong(++column);
        watcher = row.getString(++column);
        deadReason = row.getString(++column);
    }

    public long id() {
        return id;
    }

    /** The lease that fences every write about its delivery. */
    public long token() {
        return token;
    }

    public int state() {
        return state;
    }

    public long enqueuedAt() {
        return enqueuedAt;
    }

    public long dueAt() {
        return dueAt;
    }

    public long expiresAt() {
        return expiresAt;
    }

    public long failingSince() {
        return failingSince;
    }

    public long unknownSince() {
        return unknownSince;
    }

    public int attempts() {
        return attempts;
    }

    /** Follows the row of a running workflow that has recorded something, since each step has attempts of its own. */
    public void endFailures() {
        attempts = 0;
        failingSince = 0;
    }

    /** How many of its leases were lost. */
    public int crashes() {
        return crashes;
    }

    public Priority priority() {
        return priority;
    }

    public boolean atMostOnce() {
        return atMostOnce;
    }

    public boolean wantsReply() {
        return wantsReply;
    }

    /** Whether an earlier delivery is known to have started. */
    public boolean started() {
        return started;
    }

    public boolean cancelled() {
        return cancelled;
    }

    public String queue() {
        return queue;
    }

    public @Nullable String orderingKey() {
        return orderingKey;
    }

    public @Nullable String group() {
        return group;
    }

    public @Nullable String dedupKey() {
        return dedupKey;
    }

    /** Set if {@link #dedupKey} is a debounce key: when the longest wait is over. */
    public long debounceBy() {
        return debounceBy;
    }

    public boolean isDebounced() {
        return debounceBy != 0;
    }

    public Lane lane() {
        return new Lane(queue, orderingKey, group, isDebounced() ? dedupKey : null);
    }

    /** See {@link SendOptions#watcher}. */
    public @Nullable String watcher() {
        return watcher;
    }

    public @Nullable String deadReason() {
        return deadReason;
    }

    public boolean isHeldBy(long leaseToken) {
        return state == State.RUNNING && token == leaseToken;
    }

    public boolean isWaiting() {
        return state == State.WAITING || state == State.BLOCKED;
    }

    public boolean isDead() {
        return deadReason != null;
    }

    public boolean isSuspect() {
        return crashes >= CRASHES_OF_A_SUSPECT;
    }

    public boolean isRedelivered() {
        return started || crashes > 0;
    }

    /** Whether an earlier delivery may have left attempts, log lines or progress on record. */
    public boolean mayHaveJournal() {
        return isRedelivered() || attempts > 0 || atMostOnce;
    }

    /** Whether it takes turns with other messages, so that its end may unblock one. */
    public boolean takesTurns() {
        return orderingKey != null || group != null || isDebounced();
    }

    public int tier() {
        return isSuspect() ? Position.SUSPECTS : Priorities.stored(priority);
    }

    @Override
    public String toString() {
        return "message " + id + " on " + queue;
    }
}
