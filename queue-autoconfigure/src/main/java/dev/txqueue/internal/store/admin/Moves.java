package dev.txqueue.internal.store.admin;

import static java.util.Objects.requireNonNull;

import dev.txqueue.MessageFilter;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.lease.Unblocker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Moves messages to another queue. Those of one ordering or debounce key go in one commit, or both queues could run some
 * of them, and none goes while one of them is running, which may yet be retried.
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

    public Move begin(MessageFilter filter, String target) {
        return new Move(filter, target);
    }

    /** One call of an operator's, over any number of transactions. */
    public final class Move {

        private final MessageFilter filter;
        private final String target;
        private final Set<Lane> running = new HashSet<>();

        private Move(MessageFilter filter, String target) {
            this.filter = filter;
            this.target = target;
        }

        /**
         * Moves what matches among these messages of one queue and the others of their keys. It waits for no message's
         * lock: if some are locked, what is left starts with one of them, and is what to call again with.
         */
        public BatchResult apply(Session session, String source, List<Long> ids) {
            List<List<Long>> parts = Sql.chunks(withTheirKeys(session, source, ids));
            Map<Long, Optional<Lane>> busy = new LinkedHashMap<>();
            parts.forEach(part -> lock(session, part, busy));
            Set<Lane> staying = new HashSet<>(running);
            busy.values().forEach(key -> key.ifPresent(staying::add));
            Map<String, Long> firstOfKeys = new HashMap<>();
            int moved = 0;
            for (List<Long> part : parts) {
                List<MessageRow> rows =
                        MessageRows.tryLock(session, MessageScan.matching(session, filter, part)).values().stream()
                                .filter(row -> row.queue().equals(source) && row.state() != State.RUNNING)
                                .filter(row ->
                                        keyOf(row).filter(staying::contains).isEmpty())
                                .toList();
                write(session, source, rows);
                rows.forEach(row -> keyOf(row)
                        .map(Lane::orderingKey)
                        .ifPresent(key -> firstOfKeys.merge(key, row.id(), Math::min)));
                moved += rows.size();
            }
            putYoungerHeadsBehind(session, firstOfKeys);
            // The locked message may be about to go, and would then not lead back to the others of its key.
            return new BatchResult(
                    moved,
                    busy.isEmpty()
                            ? List.of()
                            : Stream.concat(busy.keySet().stream().limit(1), ids.stream())
                                    .distinct()
                                    .toList());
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
                } else if (!running.contains(key)) {
                    Optional.ofNullable(key.orderingKey()).ifPresent(orderingKeys::add);
                    Optional.ofNullable(key.debounceKey()).ifPresent(debounceKeys::add);
                }
            }
            all.addAll(ofOrderingKeys(session, source, orderingKeys, State.BLOCKED));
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
                            keyOf(row).ifPresent(running::add);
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

        /** The target's lock comes last, since its pollers wait for it. A head that has had a run keeps its key. */
        private void putYoungerHeadsBehind(Session session, Map<String, Long> firstOfKeys) {
            if (firstOfKeys.isEmpty()) {
                return;
            }
            unblocker.lock(session, target);
            MessageRows.tryLock(session, ofOrderingKeys(session, target, firstOfKeys.keySet(), State.WAITING))
                    .values()
                    .stream()
                    .filter(head -> head.state() == State.WAITING && !head.started())
                    .filter(head -> head.id() > requireNonNull(firstOfKeys.get(head.orderingKey())))
                    .forEach(head -> transitions.block(session, head));
        }
    }

    private static List<Long> ofOrderingKeys(Session session, String queue, Set<String> keys, int upToState) {
        return session.sql("ids-of-ordering-keys")
                .with("queue", queue)
                .with("state", upToState)
                .in("keys", keys)
                .longs();
    }

    /** The key within which the message has a place. A group has no order, and a letter that holds nothing back has left its key. */
    private static Optional<Lane> keyOf(MessageRow row) {
        return row.takesTurns() && row.group() == null && row.state() != State.DEAD
                ? Optional.of(row.lane())
                : Optional.empty();
    }
}
