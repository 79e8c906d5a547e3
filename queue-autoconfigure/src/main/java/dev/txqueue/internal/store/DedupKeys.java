package dev.txqueue.internal.store;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.MessageRow;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table {@code dedup}. Whoever locks both a key and its message takes the key first, as a sender does. */
public final class DedupKeys {

    /** A key's row. One whose message is 0 is free, and there only to be locked. */
    public record Holder(String key, long messageId, long expiresAt) {

        public boolean holdsAt(long now) {
            return messageId != 0 && expiresAt > now;
        }
    }

    private DedupKeys() {}

    public static List<Holder> read(Session session, String queue, Collection<String> keys) {
        return session.sql("read-dedup-keys")
                .with("queue", queue)
                .in("keys", keys)
                .list(row -> new Holder(row.getString(1), row.getLong(2), row.getLong(3)));
    }

    /** The messages that were sent with a key, as the caller can see them. */
    public static List<MessageRow> messages(Session session, String queue, String key) {
        return sql(session, "messages-with-key", queue, key).list(MessageRow::new);
    }

    /** Waits for the key of a message that is about to be locked and deleted. */
    public static void lockKeyOf(Session session, long id) {
        MessageRow row = MessageRows.peek(session, List.of(id)).get(id);
        if (row != null && row.dedupKey() != null) {
            sql(session, "lock-dedup-key", row.queue(), row.dedupKey()).longs();
        }
    }

    /** Returns false if freeing the key would have to wait, as it does for an open duplicate send on MySQL. */
    public static boolean tryLock(Session session, String queue, @Nullable String key) {
        return key == null
                || !sql(session, "try-lock-dedup-key", queue, key).longs().isEmpty()
                || read(session, queue, List.of(key)).isEmpty();
    }

    /** The same for the keys of many messages. Returns the ids of those whose keys someone else has locked. */
    public static Set<Long> tryLockAll(Session session, Collection<MessageRow> rows) {
        Set<Long> busy = new HashSet<>();
        rows.stream()
                .filter(row -> row.dedupKey() != null)
                .collect(Collectors.groupingBy(
                        MessageRow::queue, Collectors.groupingBy(row -> requireNonNull(row.dedupKey()))))
                .forEach((queue, byKey) -> {
                    Set<String> left = new HashSet<>(byKey.keySet());
                    session.sql("try-lock-dedup-keys")
                            .with("queue", queue)
                            .in("keys", left)
                            .list(row -> row.getString(1))
                            .forEach(left::remove);
                    read(session, queue, left)
                            .forEach(holder -> busy.addAll(MessageRows.ids(requireNonNull(byKey.get(holder.key())))));
                });
        return busy;
    }

    /** Deletes the key, unless another message has taken it since. */
    public static void free(Session session, String queue, @Nullable String key, long messageId) {
        if (key != null) {
            sql(session, "free-dedup-key", queue, key).with("id", messageId).later();
        }
    }

    /** Gives messages the keys that they hold in one queue in another too, where those are free, for the rest of their windows. */
    public static void copy(Session session, String source, List<MessageRow> rows, String target) {
        Set<Long> ids = Set.copyOf(MessageRows.ids(rows));
        read(
                        session,
                        source,
                        rows.stream()
                                .flatMap(row -> Stream.ofNullable(row.dedupKey()))
                                .distinct()
                                .toList())
                .stream()
                .filter(holder -> ids.contains(holder.messageId()) && holder.holdsAt(session.now()))
                .sorted(Comparator.comparing(Holder::key))
                .forEach(holder -> sql(session, "take-free-dedup-key", target, holder.key())
                        .with("id", holder.messageId())
                        .with("expires", holder.expiresAt())
                        .with("now", session.now())
                        .later());
    }

    public static Sql sql(Session session, String statement, String queue, String key) {
        return session.sql(statement).with("queue", queue).with("key", key);
    }
}
