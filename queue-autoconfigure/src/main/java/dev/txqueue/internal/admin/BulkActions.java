package dev.txqueue.internal.admin;

import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.admin.BatchResult;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.MessageScan;
import dev.txqueue.internal.store.admin.Purges;
import dev.txqueue.internal.store.admin.ScanPlace;
import dev.txqueue.internal.store.lease.Unblocker;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;

/** Acts on all that a filter matches, in batches that commit one by one. */
public final class BulkActions {

    private static final int BATCH = 500;

    private final Sessions sessions;
    private final Inspection inspection;
    private final DeadLetters deadLetters;
    private final Purges purges;
    private final Unblocker unblocker;

    public BulkActions(
            Sessions sessions, Inspection inspection, DeadLetters deadLetters, Purges purges, Unblocker unblocker) {
        this.inspection = inspection;
        this.deadLetters = deadLetters;
        this.purges = purges;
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
                .map(queue -> new MessageFilter(
                        queue,
                        Set.of(MessageState.DEAD),
                        filter.type(),
                        filter.key(),
                        filter.headers(),
                        filter.errorGroup(),
                        filter.ids()))
                .mapToLong(letters -> inBatches(MessageScan.quickest(letters), batch -> redrive(batch, began)))
                .sum();
    }

    /** Dead letters that are chosen by anything but a key or header are discarded. All else is erased, with its keys. */
    long purge(MessageFilter filter) {
        if (filter.states().equals(Set.of(MessageState.DEAD))
                && filter.headers().isEmpty()
                && filter.key() == null) {
            return inBatches(
                    MessageScan.forDeletion(filter), batch -> inOrder(ids(batch), false, deadLetters::discard));
        }
        Set<String> queues = new TreeSet<>();
        long erased = inBatches(MessageScan.forDeletion(filter), batch -> {
            batch.stream()
                    .filter(it -> it.orderingKey() != null || it.group() != null || it.dedupKey() != null)
                    .forEach(it -> queues.add(it.queue()));
            return erase(batch, filter.states());
        });
        queues.forEach(queue -> sessions.change(session -> unblocker.dropIdleNudges(session, queue)));
        return erased;
    }

    private long redrive(List<MessageSummary> letters, Instant began) {
        List<Long> ids = letters.stream()
                .filter(letter -> letter.endedAt() != null && !letter.endedAt().isAfter(began))
                .map(MessageSummary::id)
                .toList();
        return inOrder(ids, false, deadLetters::redrive);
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
        ScanPlace place = ScanPlace.START;
        while (place != null) {
            ScanPlace after = place;
            MessageScan.Window window = sessions.transact(session -> scan.read(session, after, BATCH));
            if (!window.hits().isEmpty()) {
                done += action.applyAsLong(
                        window.hits().stream().map(MessageScan.Hit::message).toList());
            }
            place = window.next();
        }
        return done;
    }
}
