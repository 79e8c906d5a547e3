package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The few columns that decide a message's next state. */
public record MessageRow(
        long id,
        String queue,
        int state,
        long token,
        long dueAt,
        int crashes,
        boolean cancelled,
        boolean wantsReply,
        @Nullable String orderingKey,
        @Nullable String group,
        @Nullable String dedupKey,
        @Nullable String deadReason) {

    /** Waits for the row's lock. */
    public static Optional<MessageRow> lock(Session session, long id) {
        return session.sql("lock-message").with("id", id).first(MessageRow::read);
    }

    /** Leaves out the rows that someone else has locked. */
    public static Map<Long, MessageRow> tryLock(Session session, Collection<Long> ids) {
        return byId(session, "try-lock-messages", ids);
    }

    public static Map<Long, MessageRow> peek(Session session, Collection<Long> ids) {
        return byId(session, "peek-messages", ids);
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

    private static Map<Long, MessageRow> byId(Session session, String statement, Collection<Long> ids) {
        Map<Long, MessageRow> rows = new HashMap<>();
        if (!ids.isEmpty()) {
            session.sql(statement).with("ids", ids).list(MessageRow::read).forEach(row -> rows.put(row.id(), row));
        }
        return rows;
    }

    private static MessageRow read(ResultSet row) throws SQLException {
        return new MessageRow(
                row.getLong("id"),
                row.getString("queue"),
                row.getInt("state"),
                row.getLong("lease_token"),
                row.getLong("due_at"),
                row.getInt("crashes"),
                row.getBoolean("cancelled"),
                row.getBoolean("wants_reply"),
                row.getString("ordering_key"),
                row.getString("group_key"),
                row.getString("dedup_key"),
                row.getString("dead_reason"));
    }
}
