package dev.txqueue.internal.message;

import dev.txqueue.Priority;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A message as it stood when it was leased. Times that are not set are zero.
 *
 * @param token the lease that fences every write about this delivery
 * @param crashes how many of its leases were lost
 * @param started whether an earlier delivery is known to have started
 * @param headers as {@link Headers} writes them
 */
public record StoredMessage(
        String queue,
        long id,
        long token,
        long enqueuedAt,
        long dueAt,
        long expiresAt,
        long failingSince,
        long unknownSince,
        int attempts,
        int crashes,
        Priority priority,
        boolean atMostOnce,
        boolean wantsReply,
        boolean started,
        boolean cancelled,
        @Nullable String type,
        @Nullable String orderingKey,
        @Nullable String group,
        @Nullable String dedupKey,
        @Nullable String headers,
        Encoded payload) {

    /** After this many lost leases a message is a suspect, and a node holds one suspect at a time. */
    public static final int CRASHES_OF_A_SUSPECT = 2;

    /** Reads the columns in the order in which every statement that returns whole messages starts. */
    public static StoredMessage read(String queue, ResultSet row) throws SQLException {
        return new StoredMessage(
                queue,
                row.getLong(1),
                row.getLong(2),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                row.getInt(8),
                row.getInt(9),
                Priorities.of(row.getInt(10)),
                row.getBoolean(11),
                row.getBoolean(12),
                row.getBoolean(13),
                row.getBoolean(14),
                row.getString(15),
                row.getString(17),
                row.getString(18),
                row.getString(19),
                row.getString(20),
                new Encoded(row.getString(16), row.getBytes(21)));
    }

    public StoredMessage under(long otherToken) {
        return new StoredMessage(
                queue,
                id,
                otherToken,
                enqueuedAt,
                dueAt,
                expiresAt,
                failingSince,
                unknownSince,
                attempts,
                crashes,
                priority,
                atMostOnce,
                wantsReply,
                started,
                cancelled,
                type,
                orderingKey,
                group,
                dedupKey,
                headers,
                payload);
    }

    public boolean isSuspect() {
        return crashes >= CRASHES_OF_A_SUSPECT;
    }

    public boolean isRedelivered() {
        return started || crashes > 0;
    }

    /** Whether its end may unblock another message. */
    public boolean hasKeyOrGroup() {
        return orderingKey != null || group != null;
    }

    public int tier() {
        return isSuspect() ? Position.SUSPECTS : Priorities.stored(priority);
    }

    /** What it counts against a lease's limit in bytes. */
    public long size() {
        return size(payload, headers);
    }

    public static long size(Encoded payload, @Nullable String headers) {
        return payload.bytes().length + (headers == null ? 0L : headers.getBytes(StandardCharsets.UTF_8).length);
    }
}
