package dev.txqueue.internal.admin;

import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.BatchResult;
import dev.txqueue.internal.store.admin.MessageScan;
import dev.txqueue.internal.store.admin.ScanPlace;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;

/** Acts on all that a filter matches, in batches that commit one by one. */
final class BulkActions {

    private static final int BATCH = 500;

    private final Store store;
    private final Sessions sessions;

    BulkActions(Store store, Sessions sessions) {
        this.store = store;
        this.sessions = sessions;
    }

    /** Oldest first, so that letters rejoin their keys in order. One that dies again meanwhile stays dead. */
    long redrive(MessageFilter filter) {
        if (!filter.states().contains(MessageState.DEAD)) {
            return 0;
        }
        Instant began = Micros.toInstant(sessions.call(Session::now));
        List<String> queues = filter.queue() != null
                ? List.of(filter.queue())
                : sessions.transact(store.inspection()::queuesWithMessages);
        return queues.stream()
                .map(queue -> new MessageFilter(
                        queue,
                        Set.of(MessageState.DEAD),
                        filter.type(),
                        filter.key(),
                        filter.headers(),
                        filter.errorGroup()))
                .mapToLong(letters -> inBatches(MessageScan.quickest(letters), batch -> redrive(batch, began)))
                .sum();
    }

    long purge(MessageFilter filter) {
        return inBatches(MessageScan.forDeletion(filter), batch -> purge(batch, filter.states()));
    }

    private long redrive(List<MessageSummary> letters, Instant began) {
        List<Long> ids = letters.stream()
                .filter(letter -> letter.endedAt() != null && !letter.endedAt().isAfter(began))
                .map(MessageSummary::id)
                .toList();
        return inOrder(
                ids,
                store.deadLetters()::redrive,
                (session, id) -> store.deadLetters().redrive(session, id) ? 1 : 0);
    }

    private long purge(List<MessageSummary> batch, Set<MessageState> states) {
        List<Long> ids = batch.stream().map(MessageSummary::id).toList();
        if (batch.get(0).state() == MessageState.DONE) {
            return sessions.transact(session -> store.purges().history(session, ids));
        }
        return inOrder(
                ids,
                (session, some) -> store.purges().messages(session, some, states),
                (session, id) -> store.purges().message(session, id, states));
    }

    /** A locked message is waited for in a transaction of its own, which holds no other lock. */
    private long inOrder(
            List<Long> ids,
            BiFunction<Session, List<Long>, BatchResult> withoutWaiting,
            BiFunction<Session, Long, Integer> waiting) {
        long changed = 0;
        List<Long> left = ids;
        while (!left.isEmpty()) {
            List<Long> some = left;
            BatchResult result = sessions.transact(session -> withoutWaiting.apply(session, some));
            changed += result.changed();
            left = result.left();
            if (!left.isEmpty()) {
                long locked = left.get(0);
                changed += sessions.transact(session -> waiting.apply(session, locked));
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
