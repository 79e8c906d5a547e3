package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.Journal;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** What happens to a lease apart from being taken, renewed and settled. */
public final class Leases {

    private static final int RECLAIMED_AT_ONCE = 200;

    /** Where a delivery stands with the database. */
    public enum Standing {
        HELD,
        CANCELLED,
        LOST
    }

    private record LeaseRow(long token, long leasedAt, String node) {

        static LeaseRow read(ResultSet row) throws SQLException {
            return new LeaseRow(row.getLong("token"), row.getLong("leased_at"), row.getString("node"));
        }
    }

    /** Each node counts up from its own random place among 2^62, so no token comes twice, whatever a failover loses. */
    private final AtomicLong tokens = new AtomicLong(1 + new SecureRandom().nextLong(1L << 62));

    private final Journal journal;
    private final Transitions transitions;
    private final OutageGrace grace = new OutageGrace();

    public Leases(Journal journal, Transitions transitions) {
        this.transitions = transitions;

        this.journal = journal;
    }

    public long newToken() {
        return newTokens(1);
    }

    /** Returns the first of this many in a row. */
    public long newTokens(int count) {
        return tokens.getAndAdd(count);
    }

    public OutageGrace grace() {
        return grace;
    }

    /** Puts back the messages of some expired leases, counting a crash for each. Returns how many leases it ended. */
    public long reclaimExpired(Session session) {
        return reclaimExpired(session, session.sql("lock-expired-leases"));
    }

    /** The same, for one queue's leases. */
    public long reclaimExpired(Session session, String queue) {
        return reclaimExpired(session, session.sql("lock-expired-leases-of").with("queue", queue));
    }

    private long reclaimExpired(Session session, Sql lockExpired) {
        List<LeaseRow> expired = lockExpired
                .with("now", grace.cutoff(session.now()))
                .with("limit", RECLAIMED_AT_ONCE)
                .list(LeaseRow::read);
        grace.writable(session.now());
        return expired.stream().filter(lease -> reclaim(session, lease, true)).count();
    }

    /**
     * Puts back the messages of leases whose answer never reached this node, so that none of them started. Returns whether
     * some had been granted and are all back.
     */
    public boolean handBack(Session session, List<Long> tokens) {
        List<LeaseRow> granted = lock(session, tokens);
        long ended =
                granted.stream().filter(lease -> reclaim(session, lease, false)).count();
        return ended > 0 && ended == granted.size();
    }

    /** Makes a message's own lease end this long from now, unless it is lost or the message is cancelled. */
    public boolean extend(Session session, StoredMessage message, long duration) {
        if (lock(session, message.token()).isEmpty()
                || standings(session, List.of(message)).get(0) != Standing.HELD) {
            return false;
        }
        session.sql("extend-lease")
                .with("token", message.token())
                .with("now", session.now())
                .with("duration", duration)
                .update();
        return true;
    }

    /** Deletes a message's own lease, and returns when it began. The lock makes rivals for the message take turns. */
    public Optional<Long> end(Session session, StoredMessage message) {
        Optional<Long> leasedAt = lock(session, message.token()).map(LeaseRow::leasedAt);
        if (MessageRows.peek(session, List.of(message.id())).values().stream().anyMatch(MessageRow::cancelled)) {
            DedupKeys.lockKeyOf(session, message.id());
        }
        MessageRows.lock(session, message.id());
        delete(session, message.token());
        return leasedAt;
    }

    /** Waits for these leases in one order, so that rivals for their messages take turns. Returns when each began. */
    public Map<Long, Long> lockAll(Session session, List<Long> tokens) {
        return lock(session, tokens).stream().collect(Collectors.toMap(LeaseRow::token, LeaseRow::leasedAt));
    }

    /** Deletes leases of single messages that have been settled. */
    public void deleteAll(Session session, List<Long> tokens) {
        session.sql("delete-leases").in("tokens", tokens).update();
    }

    private static void delete(Session session, long token) {
        session.sql("delete-lease").with("token", token).later();
    }

    public Optional<StoredMessage> find(Session session, long id, long token) {
        return MessageRows.read(session, List.of(id)).stream()
                .filter(message -> message.isHeldBy(token))
                .findFirst();
    }

    /** The standing of each message, in order. */
    public List<Standing> standings(Session session, List<StoredMessage> messages) {
        Map<Long, MessageRow> rows = MessageRows.peek(session, MessageRows.ids(messages));
        return messages.stream()
                .map(message -> {
                    MessageRow row = rows.get(message.id());
                    if (row == null || !row.isHeldBy(message.token())) {
                        return Standing.LOST;
                    }
                    return row.cancelled() ? Standing.CANCELLED : Standing.HELD;
                })
                .toList();
    }

    /** A locked message does not count: its ack may be committing, which a plain read would not show. */
    public boolean areSurelyHeld(Session session, List<StoredMessage> messages) {
        Map<Long, MessageRow> rows = MessageRows.tryLock(session, MessageRows.ids(messages));
        return messages.stream().allMatch(message -> {
            MessageRow row = rows.get(message.id());
            return row != null && row.isHeldBy(message.token());
        });
    }

    /** Records that an at-most-once message is about to start. Returns false if it must not. */
    public boolean markStarted(Session session, StoredMessage message) {
        return session.sql("mark-started")
                        .with("id", message.id())
                        .with("token", message.token())
                        .update()
                == 1;
    }

    private static Optional<LeaseRow> lock(Session session, long token) {
        return session.sql("lock-lease").with("token", token).first(LeaseRow::read);
    }

    private static List<LeaseRow> lock(Session session, List<Long> tokens) {
        return session.sql("lock-leases")
                .in("tokens", tokens.stream().distinct().sorted().toList())
                .list(LeaseRow::read);
    }

    /** A locked message is in the middle of an ack that may still roll back, so its lease stays for another try. */
    private boolean reclaim(Session session, LeaseRow lease, boolean crashed) {
        List<Long> ids = session.sql("leased-ids").with("token", lease.token()).longs();
        Collection<MessageRow> rows = MessageRows.tryLock(session, ids).values();
        for (MessageRow row : rows) {
            if (row.isHeldBy(lease.token()) && crashed) {
                transitions.reclaim(session, row);
                journal.addAttempt(session, row.id(), lease.leasedAt(), lease.node(), Failure.of("The lease ran out"));
            } else if (row.isHeldBy(lease.token())) {
                transitions.release(session, row, row.started());
            }
        }
        boolean emptied = rows.size() == ids.size();
        if (emptied) {
            delete(session, lease.token());
        }
        return emptied;
    }
}
