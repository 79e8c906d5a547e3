package dev.txqueue.internal.workflow;

import dev.txqueue.CallResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.StepFailedException;
import dev.txqueue.Workflow;
import dev.txqueue.WorkflowRecord.Kind;
import dev.txqueue.WorkflowRecord.State;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.send.DefaultDestination;
import dev.txqueue.internal.store.workflow.Calls;
import dev.txqueue.internal.store.workflow.RecordEntry;
import dev.txqueue.internal.store.workflow.RecordEntry.CallRange;
import dev.txqueue.internal.store.workflow.Signals;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The {@link Workflow} of one run. Each method brings its record to an end or unwinds, and then answers from the record. */
final class WorkflowRun implements Workflow {

    private final Replay replay;
    private final Steps steps;
    private final CallSteps calls;
    private final Sessions sessions;
    private final Codecs codecs;
    private @Nullable IllegalArgumentException refusal;

    WorkflowRun(Replay replay, Steps steps, CallSteps calls, Sessions sessions, Codecs codecs) {
        this.replay = replay;
        this.steps = steps;
        this.calls = calls;
        this.sessions = sessions;
        this.codecs = codecs;
    }

    /** Whether this is how an argument was refused, which no retry would change. */
    boolean isRefusal(Throwable error) {
        return error.equals(refusal);
    }

    @Override
    public <T extends @Nullable Object> T step(String name, Class<T> type, Callable<? extends T> work) {
        return step(name, Kind.STEP, checked(() -> ResultType.of(type)), work);
    }

    @Override
    public void step(String name, Action work) {
        step(name, Kind.STEP, ResultType.NONE, withoutResult(work));
    }

    @Override
    public <T extends @Nullable Object> T transactionalStep(String name, Class<T> type, Callable<? extends T> work) {
        return step(name, Kind.TRANSACTIONAL_STEP, checked(() -> ResultType.of(type)), work);
    }

    @Override
    public void transactionalStep(String name, Action work) {
        step(name, Kind.TRANSACTIONAL_STEP, ResultType.NONE, withoutResult(work));
    }

    @Override
    public void sleep(String name, Duration duration) {
        long micros = Micros.of(checked(() -> Limits.duration("A sleep", duration)));
        Replay.Place place = next(name, Kind.SLEEP, ResultType.NONE);
        RecordEntry found = place.found();
        if (found == null) {
            throw replay.suspend(
                    place, replay.record(replay.waiting(place, place.head().beganAt() + micros, CallRange.NONE)));
        } else if (found.isWaiting()) {
            if (!replay.hasPassed(found.dueAt())) {
                throw replay.suspend(place, found);
            }
            replay.record(replay.ended(place, State.DONE, null, null, null));
        }
    }

    @Override
    public <T> Optional<T> awaitSignal(String name, Class<T> type, Duration timeout) {
        long micros = Micros.of(checked(() -> Limits.duration("A signal's timeout", timeout)));
        return signal(name, type, began -> began + micros);
    }

    @Override
    public <T> T awaitSignal(String name, Class<T> type) {
        return signal(name, type, began -> DeliveryOutcome.Suspend.NEVER)
                .orElseThrow(
                        () -> new StepFailedException(name, "it timed out while the method still gave it a timeout"));
    }

    @Override
    public <T extends @Nullable Object> T call(String name, Destination queue, Object payload, Class<T> type) {
        return call(name, queue, payload, checked(() -> ResultType.of(type)));
    }

    @Override
    public void call(String name, Destination queue, Object payload) {
        call(name, queue, payload, ResultType.NONE);
    }

    @Override
    public <T> List<CallResult<T>> callAll(String name, Destination queue, List<?> payloads, Class<T> type) {
        ResultType<T> resultType = checked(() -> {
            Assert.notNull(payloads, "The list of payloads must not be null");
            Assert.isTrue(
                    payloads.size() <= MAX_CALLS,
                    () -> String.format(
                            Locale.ROOT,
                            "'%s' has %,d payloads, over the limit of %,d in a callAll",
                            name,
                            payloads.size(),
                            MAX_CALLS));
            return ResultType.of(type);
        });
        DefaultDestination destination = checked(() -> CallSteps.checked(queue, Kind.CALL_ALL));
        Replay.Place place = next(name, Kind.CALL_ALL, resultType);
        if (place.found() == null && payloads.isEmpty()) {
            replay.record(replay.ended(place, State.DONE, null, null, null));
            return List.of();
        }
        RecordEntry found = awaitCalls(place, destination, payloads);
        List<CallResult<T>> results = calls.results(
                replay, found.calls(), call -> new CallResult<>(decode(name, resultType, call.result()), call.error()));
        if (found.isWaiting()) {
            replay.record(replay.ended(place, State.DONE, null, null, null));
        }
        return results;
    }

    private <T extends @Nullable Object> T step(String name, Kind kind, ResultType<T> type, Callable<?> work) {
        checked(() -> required(work));
        Replay.Place place = next(name, kind, type);
        RecordEntry found = place.found();
        return answer(found != null ? found : steps.run(replay, place, type, work), type);
    }

    private <T> Optional<T> signal(String name, Class<T> type, LongUnaryOperator deadline) {
        ResultType<T> resultType = checked(() -> ResultType.of(type));
        checked(() -> required(resultType.type(), "A signal has a payload, so its type cannot be Void"));
        Replay.Place place = next(name, Kind.SIGNAL, resultType);
        RecordEntry found = place.found();
        RecordEntry ended = found != null && !found.isWaiting()
                ? found
                : takeSignal(
                        place,
                        resultType,
                        found != null
                                ? found.dueAt()
                                : deadline.applyAsLong(place.head().beganAt()));
        return Optional.ofNullable(answer(ended, resultType));
    }

    /** A signal that was sent after the deadline is left for a later wait, however late this run is. */
    private RecordEntry takeSignal(Replay.Place place, ResultType<?> type, long dueAt) {
        Encoded unread = place.unread();
        if (unread != null && whyUnreadable(type, unread) == null) {
            return replay.record(replay.ended(place, State.DONE, unread, null, null));
        }
        RecordEntry wait = place.found();
        Optional<Signals.Signal> signal = replay.onDatabase(() -> sessions.call(session ->
                Signals.first(session, replay.workflow(), place.head().name(), wait == null ? Long.MAX_VALUE : dueAt)));
        if (signal.isPresent()) {
            String error = whyUnreadable(type, signal.get().payload());
            return replay.record(replay.ended(
                    place,
                    error == null ? State.DONE : State.FAILED,
                    signal.get().payload(),
                    error,
                    signal.get().id()));
        }
        if (wait == null ? dueAt == place.head().beganAt() : replay.hasPassed(dueAt)) {
            return replay.record(replay.ended(place, State.TIMED_OUT, null, null, null));
        }
        throw replay.suspend(place, wait != null ? wait : replay.record(replay.waiting(place, dueAt, CallRange.NONE)));
    }

    private @Nullable String whyUnreadable(ResultType<?> type, Encoded signal) {
        try {
            return Objects.isNull(type.decode(codecs, signal)) ? "its signal is null" : null;
        } catch (RuntimeException e) {
            // The cause may quote the payload, and the failure may be logged.
            return "its signal cannot be read as a %s (%s)"
                    .formatted(type.name(), e.getClass().getName());
        }
    }

    private <T extends @Nullable Object> T call(String name, Destination queue, Object payload, ResultType<T> type) {
        DefaultDestination destination = checked(() -> CallSteps.checked(queue, Kind.CALL));
        Replay.Place place = next(name, Kind.CALL, type);
        RecordEntry found = awaitCalls(place, destination, Collections.singletonList(payload));
        if (found.isWaiting()) {
            Calls.Call call = calls.results(replay, found.calls(), it -> it).get(0);
            decode(name, type, call.result()); // before the type is recorded, so that a deploy can still correct it
            found = replay.record(replay.ended(
                    place, call.error() == null ? State.DONE : State.FAILED, call.result(), call.error(), null));
        }
        return answer(found, type);
    }

    /** Returns the record once nothing is left to wait for. */
    private RecordEntry awaitCalls(Replay.Place place, DefaultDestination queue, List<?> payloads) {
        RecordEntry found = place.found();
        RecordEntry entry = found != null ? found : checked(() -> calls.send(replay, place, queue, payloads));
        if (entry.isWaiting() && (found == null || !calls.haveEnded(replay, entry.calls()))) {
            throw replay.suspend(place, entry);
        }
        return entry;
    }

    private <T extends @Nullable Object> T answer(RecordEntry ended, ResultType<T> type) {
        if (ended.state() == State.FAILED) {
            throw new StepFailedException(ended.head().name(), String.valueOf(ended.error()));
        }
        return decode(ended.head().name(), type, ended.result());
    }

    private <T extends @Nullable Object> T decode(String name, ResultType<T> type, @Nullable Encoded result) {
        try {
            return type.decode(codecs, result);
        } catch (RuntimeException e) {
            throw replay.die(
                    DeadLetter.Reason.UNDECODABLE,
                    new UndecodableException(
                            "The result of '%s' cannot be read as the type %s: %s".formatted(name, type.name(), e), e));
        }
    }

    private Replay.Place next(String name, Kind kind, ResultType<?> type) {
        return replay.next(checked(() -> Limits.name("The name of a step, wait or call", name)), kind, type);
    }

    private <T> T checked(Supplier<T> check) {
        replay.throwIfUnwound();
        try {
            return check.get();
        } catch (IllegalArgumentException e) {
            refusal = e;
            throw e;
        }
    }

    private Callable<?> withoutResult(Action work) {
        checked(() -> required(work));
        return () -> {
            work.run();
            return true;
        };
    }

    private static Object required(@Nullable Object work) {
        return required(work, "A step's work must not be null");
    }

    private static Object required(@Nullable Object value, String refusal) {
        Assert.notNull(value, refusal);
        return value;
    }
}
