package dev.txqueue.internal.workflow;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.Workflow;
import dev.txqueue.WorkflowRecord.Kind;
import dev.txqueue.WorkflowRecord.State;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.observation.WorkflowMeters;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.workflow.Appending.Append;
import dev.txqueue.internal.store.workflow.Appending.Appended;
import dev.txqueue.internal.store.workflow.RecordEntry;
import dev.txqueue.internal.store.workflow.RecordEntry.CallRange;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.util.Assert;

/** One run of a workflow's method through its records. It finds each by name, adds the new ones, and ends the run. */
final class Replay {

    /**
     * Where the method has got to.
     *
     * @param found its record, if there is one
     * @param forgotten the calls of the failure that a redrive has set aside here
     * @param unread the signal that could not be read when that failure was recorded, which the wait keeps
     */
    record Place(
            RecordEntry.Head head,
            @Nullable RecordEntry found,
            CallRange forgotten,
            @Nullable Encoded unread) {}

    private final LeasedMessage leased;
    private final RecordLog log;
    private final Sessions sessions;
    private final Function<Append, Appended> commit;
    private final WorkflowMeters meters;
    private final @Nullable ReplayCheck check;
    private final Thread thread = Thread.currentThread();
    private final Map<String, Integer> occurrences = new HashMap<>();
    private Map<Integer, RecordEntry> withResults = Map.of();
    private @Nullable String openStep;
    private boolean hasRecorded;
    private volatile boolean closed;
    private volatile @Nullable Unwind unwound;

    /** @param check set where the test kit has the method run again after each step */
    Replay(
            LeasedMessage leased,
            RecordLog log,
            Sessions sessions,
            Function<Append, Appended> commit,
            WorkflowMeters meters,
            @Nullable ReplayCheck check) {
        this.meters = meters;
        this.leased = leased;
        this.log = log;
        this.sessions = sessions;
        this.commit = commit;
        this.check = check;
    }

    LeasedMessage leased() {
        return leased;
    }

    long workflow() {
        return leased.message().id();
    }

    /** The database's time, which may run a little ahead. */
    long now() {
        return leased.lease().clock().now();
    }

    /** Whether this time had come, by the database's own word, when the workflow was leased. */
    boolean hasPassed(long time) {
        return time
                <= Math.max(leased.lease().clock().micros(), leased.message().dueAt());
    }

    /** Finds the next record of this name. Unless that has ended, the method may go on only while its delivery may. */
    Place next(String name, Kind kind, ResultType<?> type) {
        checkUsable(name);
        int occurrence = occurrences.merge(name, 1, Integer::sum);
        RecordEntry last = withResult(log.find(name, occurrence));
        RecordEntry found = last == null || last.forgotten() ? null : last;
        RecordEntry.Head head = new RecordEntry.Head(
                name,
                occurrence,
                kind,
                type.name(),
                found == null ? now() : found.head().beganAt());
        if (check != null) {
            check.reach(head).ifPresent(difference -> {
                throw die(Reason.RECORD_MISMATCH, new IllegalStateException(difference));
            });
        }
        if (found != null
                && (found.head().kind() != kind
                        || !(found.isWaiting() || type.matches(found.head().type())))) {
            throw die(
                    Reason.RECORD_MISMATCH,
                    new IllegalStateException(
                            "'%s' was recorded as %s, but the method now asks for %s: another kind or type needs another name"
                                    .formatted(name, describe(found.head()), describe(head))));
        }
        if (last == null && !log.hasRoomFor(kind)) {
            throw die(
                    Reason.REJECTED,
                    new IllegalStateException(String.format(
                            Locale.ROOT,
                            "'%s' is over the limit of %,d records in a workflow. Send a new workflow to go on.",
                            name,
                            Workflow.MAX_RECORDS)));
        }
        if (found == null || found.isWaiting()) {
            throwIfStopped();
        }
        boolean awaitsSignal = last != null
                && kind == Kind.SIGNAL
                && last.head().kind() == kind
                && (last.forgotten() || last.isWaiting());
        return new Place(
                head,
                found,
                last == null || found != null ? CallRange.NONE : last.calls(),
                last != null && awaitsSignal ? last.result() : null);
    }

    /** Runs a step's work, inside which the workflow must not be used. */
    <T extends @Nullable Object> T inside(Place step, Callable<T> work) throws Exception {
        openStep = step.head().name();
        try {
            T result = work.call();
            throwIfUnwound();
            return result;
        } finally {
            openStep = null;
        }
    }

    /** The entry that starts a wait. */
    Append waiting(Place place, long dueAt, CallRange calls) {
        return append(
                new RecordEntry(
                        log.nextOrdinal(),
                        leased.message().token(),
                        place.head(),
                        State.WAITING,
                        now(),
                        dueAt,
                        calls,
                        place.unread(),
                        null,
                        false,
                        0),
                null);
    }

    /** The entry that ends a step or a wait. */
    Append ended(Place place, State state, @Nullable Encoded result, @Nullable String error, @Nullable Long signal) {
        RecordEntry wait = place.found();
        return append(
                new RecordEntry(
                        log.nextOrdinal(),
                        leased.message().token(),
                        place.head(),
                        state,
                        now(),
                        wait == null ? 0 : wait.dueAt(),
                        wait == null ? place.forgotten() : wait.calls(),
                        result,
                        error,
                        false,
                        0),
                signal);
    }

    /** Makes the entry durable, or ends the run. */
    RecordEntry record(Append append) {
        throwIfTimedOut();
        return written(append, onDatabase(() -> commit.apply(append)));
    }

    /** Whether a commit that seemed to fail went through. The lock waits for one that is still under way. */
    boolean isStored(Append append) {
        int ordinal = append.entry().ordinal();
        return onDatabase(() -> sessions.transact(session -> {
            MessageRows.lock(session, workflow());
            return RecordEntry.read(session, workflow(), ordinal, ordinal, 0).stream()
                    .anyMatch(entry -> entry.token() == append.entry().token());
        }));
    }

    /** Takes note of an entry that has been committed or fenced off. */
    RecordEntry written(Append append, Appended result) {
        if (result == Appended.FENCED) {
            throw leaseLost();
        }
        log.add(append.entry());
        hasRecorded = true;
        leased.message().endFailures();
        if (result == Appended.WRITTEN_BUT_CANCELLED) {
            leased.stop(DeliveryStoppedException.Reason.CANCELLED);
        }
        RecordEntry entry = append.entry();
        if (!entry.isWaiting()) {
            meters.recorded(leased.message().queue(), entry.head().kind(), entry.state());
            if (check != null) {
                throw unwind(null, null);
            }
        }
        return entry;
    }

    /** Ends the run at this wait, which must be the last entry for a nudge to find it. */
    Unwind suspend(Place place, RecordEntry wait) {
        if (wait.ordinal() != log.nextOrdinal() - 1) {
            record(waiting(place, wait.dueAt(), wait.calls()));
        }
        return unwind(new DeliveryOutcome.Suspend(wait.dueAt(), wait.head().kind() != Kind.SLEEP), null);
    }

    /** Ends the run if the work fails. The next one sees what was committed. */
    <T extends @Nullable Object> T onDatabase(Supplier<T> work) {
        try {
            return work.get();
        } catch (DataAccessException e) {
            Unwind end = Unwind.after(e, leased);
            throw unwind(end.outcome, end.getCause());
        }
    }

    void throwIfStopped() {
        DeliveryStoppedException.Reason reason = leased.stopReason();
        if (reason != null) {
            DeliveryStoppedException stopped = new DeliveryStoppedException(reason);
            throw unwind(leased.outcomeOf(stopped), stopped);
        }
    }

    /** After any other stop, finished work is still worth its record. */
    void throwIfTimedOut() {
        if (leased.stopReason() == DeliveryStoppedException.Reason.TIMEOUT) {
            throwIfStopped();
        }
    }

    void throwIfUnwound() {
        Unwind earlier = unwound;
        if (earlier != null) {
            throw earlier;
        }
    }

    Unwind leaseLost() {
        leased.stop(DeliveryStoppedException.Reason.LEASE_LOST);
        return unwind(
                DeliveryOutcome.RELEASE, new DeliveryStoppedException(DeliveryStoppedException.Reason.LEASE_LOST));
    }

    Unwind die(Reason reason, Throwable why) {
        return die(reason, Failure.of(why), why);
    }

    Unwind die(Reason reason, Failure failure, Throwable why) {
        return unwind(OutcomeRules.dead(reason, failure, true, leased.policy()), why);
    }

    /** The first end stands, whatever the method does after it. */
    synchronized Unwind unwind(@Nullable DeliveryOutcome outcome, @Nullable Throwable cause) {
        Unwind first = Objects.requireNonNullElseGet(unwound, () -> new Unwind(outcome, cause));
        unwound = first;
        return first;
    }

    /** Returns what ended the run, or null if the method ended by itself. */
    @Nullable
    Unwind close() {
        closed = true;
        if (check != null && unwound == null) {
            check.end().ifPresent(difference -> die(Reason.RECORD_MISMATCH, new IllegalStateException(difference)));
        }
        return unwound;
    }

    private @Nullable RecordEntry withResult(@Nullable RecordEntry entry) {
        if (entry == null || entry.leftOut() == 0) {
            return entry;
        }
        if (!withResults.containsKey(entry.ordinal())) {
            withResults = onDatabase(() -> sessions.call(session -> log.readResults(session, workflow(), entry)));
        }
        // Only the workflow's end erases it.
        return Optional.ofNullable(withResults.get(entry.ordinal())).orElseThrow(this::leaseLost);
    }

    private Append append(RecordEntry entry, @Nullable Long signal) {
        StoredMessage message = leased.message();
        boolean hasFailed = message.attempts() > 0 || message.failingSince() != 0 || message.crashes() > 0;
        return new Append(message.id(), entry, signal, hasFailed && !hasRecorded);
    }

    private void checkUsable(String name) {
        Assert.state(!closed, () -> "'" + name + "' was asked of a Workflow whose method has returned");
        throwIfUnwound();
        if (Thread.currentThread() != thread) {
            throw die(
                    Reason.REJECTED,
                    new IllegalStateException(
                            "'" + name
                                    + "' was asked of a Workflow on another thread than its listener's. Use callAll for parallel work."));
        }
        if (openStep != null) {
            throw die(
                    Reason.REJECTED,
                    new IllegalStateException(
                            "'%s' was asked of a Workflow inside the step '%s', which a later run would skip"
                                    .formatted(name, openStep)));
        }
    }

    private static String describe(RecordEntry.Head head) {
        return "a " + head.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ')
                + (head.type() == null ? " without a result" : " of the type " + head.type());
    }
}
