package dev.txqueue.internal.store.admin;

import dev.txqueue.MessageFilter;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.lease.Unblocker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Moves messages to another queue. Those of one ordering or debounce key go in one commit, or both queues could run some
 * of them. None goes while one of them is running, which may yet be retried, or ahead of an earlier one that stays.
 */
public final class Moves {

    private final Transitions transitions;
    private final DeadLetters deadLetters;
    private final Unblocker unblocker;

    public Moves(Transitions transitions, DeadLetters deadLetters, Unblocker unblocker) {
        this.transitions = transitions;
        this.deadLetters = deadLetters;
        this.unblocker = unblocker;
    }

    /** @param keysUpTo up to this id, a message goes with its key although the filter's ids leave it out */
    public Move begin(MessageFilter filter, String target, long keysUpTo) {
        return new Move(filter, target, keysUpTo);
    }

    /** One call of an operator's, over any number of transactions. */
    public final class Move {

        private final MessageFilter filter;
        private final String target;
        private final long keysUpTo;

        /** The keys of which nothing more goes. */
        private final Set<Lane> closed = new HashSet<>();

        private Move(MessageFilter filter, String target, long keysUpTo) {
            this.keysUpTo = keysUpTo;
            this.filter = filter;
            this.target = target;
        }

        /**
         * Moves what matches among these messages of one queue and the others of their keys. It waits for no message's
         * lock: if some are locked, what is left starts with one of them, and is what to call again with.
         */
        public BatchResult apply(Sessions sessions, String source, List<Long> ids) {
            while (true) {
                try {
                    Arrivals arrivals = new Arrivals(transitions, unblocker, target);
                    BatchResult result = sessions.transact(session -> tryOnce(session, source, ids, arrivals));
                    arrivals.overtakeSuccessors(sessions);
                    return result;
                } catch (Arrivals.KeysTaken taken) {
                    taken.keys().forEach(key -> closed.add(new Lane(source, key, null, null)));
                }
            }
        }

        private BatchResult tryOnce(Session session, String source, List<Long> ids, Arrivals arrivals) {
            List<List<Long>> parts = Sql.chunks(withTheirKeys(session, source, ids));
            Map<Long, Optional<Lane>> busy = new LinkedHashMap<>();
            parts.forEach(part -> lock(session, part, busy));
            Set<Lane> staying = new HashSet<>(closed);
            busy.values().forEach(key -> key.ifPresent(staying::add));
            int moved = 0;
            for (List<Long> part : parts) {
                List<MessageRow> rows = leaving(session, source, part, staying);
                write(session, source, rows);
                arrivals.add(session, rows);
                moved += rows.size();
            }
            arrivals.takeTheirPlaces(session);
            // The locked message may be about to go, and would then not lead back to the others of its key.
            return new BatchResult(
                    moved,
                    busy.isEmpty()
                            ? List.of()
                            : Stream.concat(busy.keySet().stream().limit(1), ids.stream())
                                    .distinct()
                                    .toList());
        }

        /** Oldest first, so that one which stays keeps the rest of its key with it. */
        private List<MessageRow> leaving(Session session, String source, List<Long> ids, Set<Lane> staying) {
            Set<Long> named = filter.ids();
            Set<Long> matching = MessageScan.matching(
                    session,
                    filter,
                    ids.stream()
                            .filter(id -> named == null || named.contains(id) || id <= keysUpTo)
                            .toList());
            List<MessageRow> rows = new ArrayList<>();
            for (MessageRow row : new TreeMap<>(MessageRows.tryLock(session, ids)).values()) {
                Lane key = keyOf(row).orElse(null);
                if (!row.queue().equals(source) || staying.contains(key)) {
                    continue;
                }
                if (matching.contains(row.id()) && row.state() != State.RUNNING) {
                    rows.add(row);
                } else if (key != null) {
                    staying.add(key);
                    session.afterCommit(() -> closed.add(key));
                }
            }
            return rows;
        }

        private List<Long> withTheirKeys(Session session, String source, List<Long> ids) {
            Set<Long> all = new TreeSet<>();
            Set<String> orderingKeys = new HashSet<>();
            Set<String> debounceKeys = new HashSet<>();
            for (MessageRow row : MessageRows.peek(session, ids).values()) {
                Lane key = keyOf(row).orElse(null);
                if (!row.queue().equals(source)) {
                    continue;
                }
                if (key == null) {
                    all.add(row.id());
                } else if (!closed.contains(key)) {
                    Optional.ofNullable(key.orderingKey()).ifPresent(orderingKeys::add);
                    Optional.ofNullable(key.debounceKey()).ifPresent(debounceKeys::add);
                }
            }
            all.addAll(Arrivals.ofOrderingKeys(session, source, orderingKeys, State.BLOCKED));
            all.addAll(session.sql("ids-of-debounce-keys")
                    .with("queue", source)
                    .in("keys", debounceKeys)
                    .longs());
            return List.copyOf(all);
        }

        /** Notes the keys that have a running message, and the other messages that someone else has locked. */
        private void lock(Session session, List<Long> ids, Map<Long, Optional<Lane>> busy) {
            Map<Long, MessageRow> locked = MessageRows.tryLock(session, ids);
            Stream.concat(locked.values().stream(), MessageRows.busy(session, ids, locked).values().stream())
                    .forEach(row -> {
                        if (row.state() == State.RUNNING) {
                            keyOf(row).ifPresent(closed::add);
                        } else if (!locked.containsKey(row.id())) {
                            busy.put(row.id(), keyOf(row));
                        }
                    });
        }

        private void write(Session session, String source, List<MessageRow> rows) {
            DedupKeys.copy(session, source, rows, target);
            transitions.move(session, rows, target);
            deadLetters.moveNotices(session, rows, target);
            session.flush();
        }
    }

    /** The key within which the message has a place. A group has no order, and a letter that holds nothing back has left its key. */
    private static Optional<Lane> keyOf(MessageRow row) {
        return row.takesTurns() && row.group() == null && row.state() != State.DEAD
                ? Optional.of(row.lane())
                : Optional.empty();
    }
}
