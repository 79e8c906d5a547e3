package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.StoredMessage;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads and locks messages by id. */
public final class MessageRows {

    private MessageRows() {}

    /** Waits for the row's lock. */
    public static Optional<MessageRow> lock(Session session, long id) {
        return session.sql("lock-message").with("id", id).first(MessageRow::new);
    }

    /** Leaves out the rows that someone else has locked. */
    public static Map<Long, MessageRow> tryLock(Session session, Collection<Long> ids) {
        return byId(session.sql("try-lock-messages").in("ids", ids));
    }

    public static Map<Long, MessageRow> peek(Session session, Collection<Long> ids) {
        return byId(session.sql("peek-messages").in("ids", ids));
    }

    /** Those that {@link #tryLock} left out although they exist. */
    public static Map<Long, MessageRow> busy(Session session, Collection<Long> ids, Map<Long, MessageRow> locked) {
        return peek(session, ids.stream().filter(id -> !locked.containsKey(id)).toList());
    }

    public static List<StoredMessage> read(Session session, Collection<Long> ids) {
        return session.sql("read-messages").in("ids", ids).list(StoredMessage::new);
    }

    public static List<Long> ids(Collection<? extends MessageRow> messages) {
        return messages.stream().map(MessageRow::id).toList();
    }

    private static Map<Long, MessageRow> byId(Sql query) {
        return query.list(MessageRow::new).stream().collect(Collectors.toMap(MessageRow::id, row -> row));
    }
}
