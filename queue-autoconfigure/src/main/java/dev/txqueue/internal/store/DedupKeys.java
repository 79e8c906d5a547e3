package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;

/** How a database that has no stored procedures of TxQueue's takes dedup keys, at any isolation. */
public interface DedupKeys {

    /** A row of {@code dedup}. */
    record Holder(long messageId, long expiresAt) {

        public static Holder read(ResultSet row) throws SQLException {
            return new Holder(row.getLong(1), row.getLong(2));
        }

        public boolean holdsAt(long now) {
            return messageId != 0 && expiresAt > now;
        }
    }

    /** A message that was sent with a key, as one read without locks saw it. */
    record Sighting(long id, int state) {

        public static List<Sighting> all(Session session, String queue, String key) {
            return sql(session, "messages-with-dedup-key", queue, key)
                    .list(row -> new Sighting(row.getLong(1), row.getInt(2)));
        }
    }

    /**
     * Returns the id of the message that has the key, or 0 if that is out of sight. If none has it, the result is empty
     * and the key's row is locked for the caller to assign.
     */
    OptionalLong claim(Session session, String queue, String key);

    List<Sighting> messages(Session session, String queue, String key);

    /** Called before the key's messages are locked in order to free it. */
    void prepareToFree(Session session, String queue, String key);

    static Sql sql(Session session, String statement, String queue, String key) {
        return session.sql(statement).with("queue", queue).with("key", key);
    }
}
