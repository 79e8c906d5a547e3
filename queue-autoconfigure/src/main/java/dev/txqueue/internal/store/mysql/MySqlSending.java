package dev.txqueue.internal.store.mysql;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.DedupKeys.Holder;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.portable.PortableSending;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.dao.RecoverableDataAccessException;

/**
 * When an insert that others wait for rolls back, InnoDB turns their waits into gap locks, and they deadlock. So a key's
 * row is first committed as free, on another connection, and the application's transaction only ever locks that row.
 */
final class MySqlSending extends PortableSending {

    /** How long upkeep leaves a free row alone. */
    private static final long RESERVED_FOR = Micros.of(Duration.ofMinutes(10));

    private static final Duration RIVAL_WAIT = Duration.ofSeconds(5);

    private final Sessions side;

    MySqlSending(Sessions side) {
        this.side = side;
    }

    @Override
    protected Map<String, Long> claim(Session session, String queue, SortedSet<String> keys) {
        if (session.isCallers()) {
            reserve(queue, keys, session.now());
        }
        lock(session, queue, keys, session.now());
        return DedupKeys.read(session, queue, keys).stream()
                .filter(holder -> holder.holdsAt(session.now()))
                .collect(Collectors.toMap(Holder::key, Holder::messageId));
    }

    /**
     * The application's snapshot shows its own sends, and another connection shows what has committed since. The newer
     * state counts: to lock a message that has since started would hold up its ack until the application commits.
     */
    @Override
    public List<MessageRow> messagesWithKey(Session session, String queue, String key) {
        List<MessageRow> own = super.messagesWithKey(session, queue, key);
        if (!session.isCallers()) {
            return own;
        }
        List<MessageRow> rows = side.call(fresh -> super.messagesWithKey(fresh, queue, key));
        Set<Long> committed = Set.copyOf(MessageRows.ids(rows));
        own.stream()
                .filter(row -> !committed.contains(row.id()) && row.state() != State.RUNNING)
                .forEach(rows::add);
        return rows;
    }

    /** Updating a row that is not there would lock its gap. */
    @Override
    public void freeKey(Session session, String queue, String key) {
        if ((session.isCallers()
                        && !side.call(fresh -> DedupKeys.read(fresh, queue, List.of(key)))
                                .isEmpty())
                || !DedupKeys.read(session, queue, List.of(key)).isEmpty()) {
            claim(session, queue, new TreeSet<>(Set.of(key)));
            super.freeKey(session, queue, key);
        }
    }

    /** One key is one statement that commits by itself. The deadline bounds its wait for a row that a rival has just made. */
    private void reserve(String queue, SortedSet<String> keys, long now) {
        SortedSet<String> missing = new TreeSet<>(keys);
        side.call(fresh -> DedupKeys.read(fresh, queue, keys)).forEach(holder -> missing.remove(holder.key()));
        try {
            if (missing.size() == 1) {
                side.within(RIVAL_WAIT).call(own -> lock(own, queue, missing, now));
            } else if (!missing.isEmpty()) {
                side.transact(own -> lock(own, queue, missing, now));
            }
        } catch (PessimisticLockingFailureException
                | DataAccessResourceFailureException
                | RecoverableDataAccessException justMadeByAnother) {
            // That row is there, which is all that is needed. The sender makes any others itself.
        }
    }

    private static boolean lock(Session session, String queue, SortedSet<String> keys, long now) {
        keys.forEach(key -> DedupKeys.sql(session, "ensure-dedup-key", queue, key)
                .with("expires", now + RESERVED_FOR)
                .later());
        session.flush();
        return true;
    }
}
