package dev.txqueue.internal.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.StepFailedException;
import dev.txqueue.Workflow;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.ListenerDelivery;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.observation.WorkflowMeters;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.workflow.Appending;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Runs the method of a workflow for one delivery, and tells the delivery its outcome where the method did not end by itself. */
public final class WorkflowRunner {

    /** A listener's method, with its other arguments. */
    @FunctionalInterface
    public interface Body {
        @Nullable
        Object run(Workflow workflow) throws Throwable;
    }

    private static final Logger log = LoggerFactory.getLogger(Workflow.class);
    private static final int CAUSES_SEARCHED = 10;

    private final Sessions sessions;
    private final Codecs codecs;
    private final Steps steps;
    private final CallSteps calls;
    private final RecordWriter commits;
    private final RecordCache cache;
    private final WorkflowMeters meters;
    private final BooleanSupplier replaysEveryStep;

    /** @param replaysEveryStep whether the test kit wants the method run again after each record */
    public WorkflowRunner(
            Sessions side,
            Appending appending,
            Codecs codecs,
            Steps steps,
            WorkflowMeters meters,
            BooleanSupplier replaysEveryStep) {
        this.meters = meters;
        this.sessions = side;
        this.codecs = codecs;
        this.steps = steps;
        this.calls = new CallSteps(side, appending);
        this.commits = new RecordWriter(side, appending);
        this.cache = new RecordCache(side);
        this.replaysEveryStep = replaysEveryStep;
    }

    /** Returns what the method returned, or null if it waits. An interceptor sees a wait as a return, and a step's failure as it is. */
    public @Nullable Object run(Delivery delivery, Body method) throws Throwable {
        LeasedMessage leased = ((ListenerDelivery) delivery).leased();
        leased.decide(null);
        try {
            return replay(leased, method);
        } catch (Unwind end) {
            leased.decide(end.outcome);
            Throwable cause = end.getCause();
            if (cause == null) {
                return null;
            }
            if (OutcomeRules.NOT_NOW.equals(end.outcome)) {
                log.warn(
                        "Message {} on {} cannot reach its records, and runs again: {}",
                        delivery.id(),
                        delivery.queue(),
                        cause.getClass().getName());
            }
            throw cause;
        }
    }

    private @Nullable Object replay(LeasedMessage leased, Body method) throws Throwable {
        RecordLog records = recordsOf(leased);
        ReplayCheck check = replaysEveryStep.getAsBoolean() ? new ReplayCheck() : null;
        while (true) {
            try {
                return runOnce(new Replay(leased, records, sessions, commits::append, meters, check), method);
            } catch (Unwind end) {
                if (end.outcome != null) {
                    cache.putBack(leased.message().id(), records);
                    throw end;
                }
                requireNonNull(check).restart();
            }
        }
    }

    private RecordLog recordsOf(LeasedMessage leased) {
        try {
            return leased.wroteJournal() ? cache.take(leased.message().id()) : new RecordLog();
        } catch (DataAccessException e) {
            throw Unwind.after(e, leased);
        }
    }

    private @Nullable Object runOnce(Replay replay, Body method) throws Throwable {
        WorkflowRun run = new WorkflowRun(replay, steps, calls, sessions, codecs);
        Object result = null;
        Throwable failure = null;
        try {
            result = method.run(run);
        } catch (Throwable e) {
            failure = e;
        }
        Unwind unwound = replay.close();
        if (unwound != null) {
            throw unwound;
        }
        if (failure == null) {
            return result;
        }
        // Every later run would fail in the same way.
        for (Throwable cause : Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(CAUSES_SEARCHED)
                .toList()) {
            if (cause instanceof StepFailedException failed) {
                throw replay.die(
                        DeadLetter.Reason.STEP_FAILED, Failure.of(failure).inStep(failed.step()), failure);
            } else if (run.isRefusal(cause)) {
                throw replay.die(DeadLetter.Reason.REJECTED, failure);
            }
        }
        throw failure;
    }
}
