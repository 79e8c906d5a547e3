package dev.txqueue.internal.store.admin;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.WorkflowJournal;
import dev.txqueue.internal.store.lease.Unblocker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;

/** Gives what one transaction has moved its place among the messages that its ordering keys have in the new queue. */
final class Arrivals {

    /** Rolls the move back: a workflow that has begun would have had to wait behind what has started in the new queue. */
    static final class KeysTaken extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient Set<String> keys;

        private KeysTaken(Set<String> keys) {
            this.keys = keys;
        }

        Set<String> keys() {
            return keys;
        }
    }

    private final Transitions transitions;
    private final Unblocker unblocker;
    private final String queue;
    private final Map<String, Long> firstOfKeys = new HashMap<>();
    private final Set<Long> letters = new HashSet<>();
    private final List<MessageRow> busyHeads = new ArrayList<>();

    /** By key, the workflows that had begun and held it. */
    private final Map<String, MessageRow> workflows = new HashMap<>();

    Arrivals(Transitions transitions, Unblocker unblocker, String queue) {
        this.transitions = transitions;
        this.unblocker = unblocker;
        this.queue = queue;
    }

    static List<Long> ofOrderingKeys(Session session, String queue, Set<String> keys, int upToState) {
        return session.sql("ids-of-ordering-keys")
                .with("queue", queue)
                .with("state", upToState)
                .in("keys", keys)
                .longs();
    }

    /** The rows are as they were before the move. */
    void add(Session session, List<MessageRow> rows) {
        List<MessageRow> keyed = rows.stream()
                .filter(row -> row.orderingKey() != null && row.state() != State.DEAD)
                .toList();
        Set<Long> begun = WorkflowJournal.lastEntries(session, keyed).keySet();
        for (MessageRow row : keyed) {
            firstOfKeys.merge(keyOf(row), row.id(), Math::min);
            if (row.isDead()) {
                letters.add(row.id());
            } else if (row.state() == State.WAITING && begun.contains(row.id())) {
                workflows.put(keyOf(row), row);
            }
        }
    }

    /** The queue's lock comes last, since its pollers wait for it. A head that has had a run keeps its key. */
    void takeTheirPlaces(Session session) {
        if (firstOfKeys.isEmpty()) {
            return;
        }
        unblocker.lock(session, queue);
        List<Long> ids;
        Map<Long, MessageRow> locked;
        Map<Long, MessageRow> busy;
        // A head that has gone since it was listed may have handed its key on, which takes no lock of the queue.
        do {
            ids = ofOrderingKeys(session, queue, firstOfKeys.keySet(), State.DEAD_HOLDING_KEY);
            locked = MessageRows.tryLock(session, ids);
            busy = MessageRows.busy(session, ids, locked);
        } while (locked.size() + busy.size() < ids.size());
        Map<Boolean, List<MessageRow>> givesWay = locked.values().stream()
                .collect(Collectors.partitioningBy(head -> head.state() == State.WAITING && !head.started()));
        Set<String> taken = Stream.concat(requireNonNull(givesWay.get(false)).stream(), busy.values().stream())
                .filter(head -> !letters.contains(head.id()))
                .map(Arrivals::keyOf)
                .filter(workflows::containsKey)
                .collect(Collectors.toSet());
        if (!taken.isEmpty()) {
            throw new KeysTaken(taken);
        }
        busy.values().stream().filter(head -> !head.isDead()).forEach(busyHeads::add);
        requireNonNull(givesWay.get(true)).stream()
                .filter(head -> workflows.containsKey(keyOf(head)) || wasSentLater(head))
                .forEach(head -> transitions.block(session, head));
        transitions.unblock(session, List.copyOf(workflows.values()));
        workflows.values().forEach(workflow -> session.wake(queue, workflow.dueAt()));
    }

    /**
     * Call this after the commit. A head that someone else had locked could not give way, and its ack, which did not see
     * the arrivals, may have handed their key to a later message. The wait for it holds no other lock, since that ack may
     * want the queue's.
     */
    void overtakeSuccessors(Sessions sessions) {
        if (busyHeads.isEmpty()) {
            return;
        }
        Arrivals again = new Arrivals(transitions, unblocker, queue);
        busyHeads.forEach(head -> again.firstOfKeys.put(keyOf(head), firstOfKeyOf(head)));
        try {
            busyHeads.forEach(head -> awaitUnlocked(sessions, head));
        } finally {
            sessions.change(session -> {
                again.takeTheirPlaces(session);
                busyHeads.forEach(head -> Nudges.add(session, head, session.now()));
            });
        }
        again.busyHeads.removeIf(head -> head.state() != State.WAITING || head.started() || !wasSentLater(head));
        again.overtakeSuccessors(sessions);
    }

    private void awaitUnlocked(Sessions sessions, MessageRow head) {
        try {
            sessions.change(session -> MessageRows.lock(session, head.id()));
        } catch (DataAccessException e) {
            throw new CannotAcquireLockException(
                    "Messages were moved to " + queue + ", but its message " + head.id()
                            + " stayed locked, so later ones of their ordering keys may run before them",
                    e);
        }
    }

    private boolean wasSentLater(MessageRow head) {
        return head.id() > firstOfKeyOf(head);
    }

    private long firstOfKeyOf(MessageRow head) {
        return requireNonNull(firstOfKeys.get(keyOf(head)));
    }

    private static String keyOf(MessageRow row) {
        return requireNonNull(row.orderingKey());
    }
}
