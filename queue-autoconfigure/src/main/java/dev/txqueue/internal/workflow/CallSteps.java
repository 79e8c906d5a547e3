package dev.txqueue.internal.workflow;

import dev.txqueue.Destination;
import dev.txqueue.SendResult;
import dev.txqueue.WorkflowRecord.Kind;
import dev.txqueue.WorkflowRecord.State;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.send.DatabaseOutbox;
import dev.txqueue.internal.send.DefaultDestination;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.workflow.Appending;
import dev.txqueue.internal.store.workflow.Appending.Append;
import dev.txqueue.internal.store.workflow.Appending.Appended;
import dev.txqueue.internal.store.workflow.Calls;
import dev.txqueue.internal.store.workflow.RecordEntry;
import dev.txqueue.internal.store.workflow.RecordEntry.CallRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.util.Assert;

/** Sends a workflow's calls in the commit that records them, and reads how they ended. */
final class CallSteps {

    private static final int MAX_PAGE = 10_000;

    private final Sessions sessions;
    private final Appending appending;

    CallSteps(Sessions side, Appending appending) {
        this.sessions = side.within(Duration.ofMinutes(1));
        this.appending = appending;
    }

    /** Refuses a destination whose messages could not each give one result. */
    static DefaultDestination checked(Destination destination, Kind kind) {
        if (!(destination instanceof DefaultDestination queue && queue.dispatcher() instanceof DatabaseOutbox)) {
            throw new IllegalArgumentException("A call needs a destination that TxQueue's Outbox has made");
        }
        Assert.isTrue(!queue.isTopic(), "call and topic conflict: only a queue has one listener to answer");
        Assert.isTrue(
                queue.options().debounceKey() == null,
                "call and debounce conflict: a replaced message would give no result");
        Assert.isTrue(
                kind == Kind.CALL || queue.options().dedupKey() == null,
                "callAll and dedupKey conflict: all but the first message would be duplicates");
        return queue;
    }

    /** Returns the entry of the wait, or of the failure of a call that is a duplicate. */
    RecordEntry send(Replay replay, Replay.Place place, DefaultDestination queue, List<?> payloads) {
        record Sent(Append append, Appended result) {}
        DefaultDestination watched = queue.with(queue.options().watcher(Calls.watcherFor(replay.workflow())));
        Sent sent = replay.onDatabase(() -> sessions.transact(session -> {
            // The call that a redrive tries again may still have the key.
            DedupKeys.free(
                    session,
                    queue.name(),
                    place.forgotten().count() == 0 ? null : queue.options().dedupKey(),
                    place.forgotten().first());
            session.flush();
            List<SendResult> results = ((DatabaseOutbox) queue.dispatcher()).send(session, watched, payloads);
            Append append = results.get(0).duplicate()
                    ? replay.ended(
                            place,
                            State.FAILED,
                            null,
                            "its dedup key is taken by message "
                                    + results.get(0).id(),
                            null)
                    : replay.waiting(place, DeliveryOutcome.Suspend.NEVER, open(session, replay.workflow(), results));

            Appended result = appending.append(session, List.of(append), true).get(0);
            if (result == Appended.FENCED) {
                throw new OptimisticLockingFailureException("The lease is lost");
            }
            return new Sent(append, result);
        }));
        return replay.written(sent.append(), sent.result());
    }

    boolean haveEnded(Replay replay, CallRange calls) {
        return read(replay, false, calls.first(), calls.last(), 1).isEmpty();
    }

    /** The results of calls that have all ended, in the order of their sending. They may be large, and are decoded as they come. */
    <T> List<T> results(Replay replay, CallRange calls, Function<Calls.Call, T> decode) {
        List<T> results = new ArrayList<>(calls.count());
        long from = calls.first();
        while (results.size() < calls.count()) {
            for (int length : calls.count() == 1 ? List.of(1) : pageLengths(replay, from, calls.last())) {
                List<Calls.Call> page = unlessErased(replay, read(replay, true, from, calls.last(), length));
                page.forEach(call -> results.add(decode.apply(call)));
                from = page.get(page.size() - 1).id() + 1;
            }
        }
        return Collections.unmodifiableList(results);
    }

    private List<Integer> pageLengths(Replay replay, long from, long to) {
        return Pages.lengths(unlessErased(
                replay,
                replay.onDatabase(
                        () -> sessions.call(session -> Calls.sizes(session, replay.workflow(), from, to, MAX_PAGE)))));
    }

    /** Only the workflow's end erases its calls. */
    private static <T> List<T> unlessErased(Replay replay, List<T> rows) {
        if (rows.isEmpty()) {
            throw replay.leaseLost();
        }
        return rows;
    }

    private List<Calls.Call> read(Replay replay, boolean ended, long from, long to, int limit) {
        return replay.onDatabase(
                () -> sessions.call(session -> Calls.read(session, replay.workflow(), ended, from, to, limit)));
    }

    private static CallRange open(Session session, long workflow, List<SendResult> sent) {
        for (int i = 0; i < sent.size(); i++) {
            Calls.open(session, workflow, sent.get(i).id());
            if (i % MAX_PAGE == MAX_PAGE - 1) {
                session.flush();
            }
        }
        return new CallRange(sent.get(0).id(), sent.get(sent.size() - 1).id(), sent.size());
    }
}
