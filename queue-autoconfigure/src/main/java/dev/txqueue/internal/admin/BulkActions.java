package dev.txqueue.internal.admin;

import dev.txqueue.Limits;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.admin.BatchResult;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.MessageScan;
import dev.txqueue.internal.store.admin.Moves;
import dev.txqueue.internal.store.admin.Purges;
import dev.txqueue.internal.store.admin.Replays;
import dev.txqueue.internal.store.admin.ScanPlace;
import dev.txqueue.internal.store.lease.Unblocker;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.springframework.util.Assert;

/** Acts on all that a filter matches, in batches that commit one by one. */
public final class BulkActions {

    private static final int MIN_BATCH = 500;
    private static final int MAX_BATCH = 4000;

    /** Batches grow only while they are this quick, so that large messages or a slow database hold no lock for long. */
    private static final long QUICK = TimeUnit.MILLISECONDS.toNanos(50);

    private final Sessions sessions;
    private final Inspection inspection;
    private final DeadLetters deadLetters;
    private final Purges purges;
    private final Replays replays;
    private final Moves moves;
    private final Unblocker unblocker;

    public BulkActions(
            Sessions sessions,
            Inspection inspection,
            DeadLetters deadLetters,
            Purges purges,
            Replays replays,
            Moves moves,
            Unblocker unblocker) {
        this.inspection = inspection;
        this.deadLetters = deadLetters;
        this.purges = purges;
        this.replays = replays;
        this.moves = moves;
        this.unblocker = unblocker;
        this.sessions = sessions;
    }

    /** Oldest first, so that letters rejoin their keys in order. One that dies again meanwhile stays dead. */
    long redrive(MessageFilter filter) {
        if (!filter.states().contains(MessageState.DEAD)) {
            return 0;
        }
        Instant began = Micros.toInstant(sessions.call(Session::now));
        List<String> queues =
                filter.queue() != null ? List.of(filter.queue()) : sessions.transact(inspection::queuesWithMessages);
        return queues.stream()
                .map(queue -> filter.withQueue(queue).withState(MessageState.DEAD))
                .mapToLong(letters -> inBatches(MessageScan.quickest(letters), batch -> redrive(batch, began)))
                .sum();
    }

    /** Dead letters that are chosen by anything but a key or header are discarded. All else is erased, with its keys. */
    long purge(MessageFilter filter) {
        if (filter.states().equals(Set.of(MessageState.DEAD))
                && filter.headers().isEmpty()
                && filter.headerNames().isEmpty()
                && filter.key() == null) {
            return inBatches(
                    MessageScan.forDeletion(filter), batch -> inOrder(ids(batch), false, deadLetters::discard));
        }
        Set<String> queues = new TreeSet<>();
        long erased = inBatches(MessageScan.forDeletion(filter), batch -> {
            batch.stream()
                    .filter(it -> it.orderingKey() != null
                            || it.group() != null
                            || it.dedupKey() != null
                            || it.debounceKey() != null)
                    .forEach(it -> queues.add(it.queue()));
            return erase(batch, filter.states());
        });
        queues.forEach(queue -> unblocker.dropIdleNudges(sessions, queue));
        purges.finish(sessions);
        return erased;
    }

    /** Oldest first, which keeps the order of a key. What enters history meanwhile, as the replays will, is left out. */
    long replay(MessageFilter filter) {
        if (!filter.states().contains(MessageState.DONE)) {
            return 0;
        }
        Instant began = Micros.toInstant(sessions.call(Session::now));
        return inBatches(
                MessageScan.ofHistory(filter),
                batch -> sessions.transact(session ->
                        replays.replay(session, endedBy(began, batch)).size()));
    }

    /** The scan is by id, so that no change of state hides a message. */
    long move(MessageFilter filter, String target, long keysUpTo) {
        Limits.destination("The name of the queue to move to", target);
        Assert.isTrue(!target.equals(filter.queue()), "The messages are in that queue already");
        MessageState[] states = filter.states().stream()
                .filter(state -> state != MessageState.RUNNING && state != MessageState.DONE)
                .toArray(MessageState[]::new);
        if (states.length == 0) {
            return 0;
        }
        Moves.Move move = moves.begin(filter.withState(states), target, keysUpTo);
        Set<String> sources = new TreeSet<>();
        long moved = inBatches(
                MessageScan.forDeletion(filter.withState(states)),
                batch -> batch.stream()
                        .filter(it -> !it.queue().equals(target) && !it.queue().startsWith(Limits.RESERVED_PREFIX))
                        .collect(Collectors.groupingBy(MessageSummary::queue))
                        .entrySet()
                        .stream()
                        .mapToLong(ofQueue -> {
                            sources.add(ofQueue.getKey());
                            return move(move, ofQueue.getKey(), ids(ofQueue.getValue()));
                        })
                        .sum());
        sources.forEach(queue -> unblocker.dropIdleNudges(sessions, queue));
        return moved;
    }

    private long move(Moves.Move move, String source, List<Long> ids) {
        long moved = 0;
        List<Long> left = ids;
        while (!left.isEmpty()) {
            BatchResult result = move.apply(sessions, source, left);
            moved += result.changed();
            left = result.left();
            left.stream()
                    .findFirst()
                    .ifPresent(locked -> sessions.change(session -> MessageRows.lock(session, locked)));
        }
        return moved;
    }

    private long redrive(List<MessageSummary> letters, Instant began) {
        return inOrder(endedBy(began, letters), false, deadLetters::redrive);
    }

    private static List<Long> endedBy(Instant time, List<MessageSummary> messages) {
        return messages.stream()
                .filter(message ->
                        message.endedAt() != null && !message.endedAt().isAfter(time))
                .map(MessageSummary::id)
                .toList();
    }

    private long erase(List<MessageSummary> batch, Set<MessageState> states) {
        return batch.get(0).state() == MessageState.DONE
                ? sessions.transact(session -> purges.eraseHistory(session, batch))
                : inOrder(ids(batch), true, (session, rows) -> purges.erase(session, rows, states));
    }

    private static List<Long> ids(List<MessageSummary> messages) {
        return messages.stream().map(MessageSummary::id).toList();
    }

    /** A locked message is waited for in a transaction of its own, which holds no other lock. */
    private long inOrder(List<Long> ids, boolean withKeys, BatchResult.Action action) {
        long changed = 0;
        List<Long> left = ids;
        while (!left.isEmpty()) {
            List<Long> some = left;
            BatchResult result =
                    sessions.transact(session -> BatchResult.upToFirstLocked(session, some, withKeys, action));
            changed += result.changed();
            left = result.left();
            if (!left.isEmpty()) {
                long locked = left.get(0);
                changed += sessions.transact(session -> BatchResult.waitingFor(session, locked, withKeys, action));
                left = left.subList(1, left.size());
            }
        }
        return changed;
    }

    private long inBatches(MessageScan scan, ToLongFunction<List<MessageSummary>> action) {
        long done = 0;
        int size = MIN_BATCH;
        ScanPlace place = ScanPlace.START;
        while (place != null) {
            ScanPlace after = place;
            int limit = size;
            long start = System.nanoTime();
            MessageScan.Window window = sessions.transact(session -> scan.read(session, after, limit));
            if (!window.hits().isEmpty()) {
                done += action.applyAsLong(
                        window.hits().stream().map(MessageScan.Hit::message).toList());
            }
            place = window.next();
            size = System.nanoTime() - start < QUICK ? Math.min(2 * size, MAX_BATCH) : Math.max(size / 2, MIN_BATCH);
        }
        return done;
    }
}
