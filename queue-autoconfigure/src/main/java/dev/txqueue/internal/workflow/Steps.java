package dev.txqueue.internal.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Workflow;
import dev.txqueue.WorkflowRecord.Kind;
import dev.txqueue.WorkflowRecord.State;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.delivery.TransactionSlots;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.workflow.Appending;
import dev.txqueue.internal.store.workflow.Appending.Append;
import dev.txqueue.internal.store.workflow.Appending.Appended;
import dev.txqueue.internal.store.workflow.RecordEntry;
import dev.txqueue.internal.transaction.BeforeCommit;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs a step that has no record yet, and records how it ended. A failure that is retried ends the run instead. */
public final class Steps {

    private static final Logger log = LoggerFactory.getLogger(Workflow.class);

    private final Codecs codecs;
    private final Traces traces;
    private final Appending appending;
    private final CallerTransaction caller;
    private final TransactionSlots slots;
    private final Supplier<TransactionOperations> transactions;

    /** @param transactions makes new ones on the queue's database. It is first asked by a transactional step */
    public Steps(
            Codecs codecs,
            Traces traces,
            Appending appending,
            CallerTransaction caller,
            TransactionSlots slots,
            Supplier<TransactionOperations> transactions) {
        this.codecs = codecs;
        this.traces = traces;
        this.appending = appending;
        this.caller = caller;
        this.slots = slots;
        this.transactions = transactions;
    }

    RecordEntry run(Replay replay, Replay.Place place, ResultType<?> type, Callable<?> work) {
        Callable<Append> attempt = () -> traces.step(
                replay.leased().message().queue(),
                place.head().name(),
                () -> replay.ended(place, State.DONE, encode(place, type, replay.inside(place, work)), null, null));
        if (place.head().kind() == Kind.TRANSACTIONAL_STEP) {
            return new Transaction(replay, place).run(attempt);
        }
        Append done;
        try {
            done = attempt.call();
        } catch (Throwable e) {
            return failed(replay, place, e);
        }
        return replay.record(done);
    }

    /** A result that cannot be stored or read back would be the same after a retry, which would repeat the work for nothing. */
    private @Nullable Encoded encode(Replay.Place place, ResultType<?> type, @Nullable Object result) {
        if (result == null || type.type() == null) {
            return null;
        }
        Encoded encoded;
        try {
            encoded = codecs.encode("The result of '" + place.head().name() + "'", result);
        } catch (IllegalArgumentException e) {
            throw new UndecodableException(String.valueOf(e.getMessage()), e);
        }
        try {
            type.decode(codecs, encoded);
        } catch (RuntimeException e) {
            throw new UndecodableException(
                    "The result of '%s' cannot be read back as a %s: %s"
                            .formatted(place.head().name(), type.name(), e),
                    e);
        }
        return encoded;
    }

    private static RecordEntry failed(Replay replay, Replay.Place place, Throwable error) {
        replay.throwIfUnwound();
        DeliveryOutcome outcome = replay.leased().outcomeOf(error);
        if (outcome instanceof DeliveryOutcome.Retry retry) {
            throw replay.unwind(
                    new DeliveryOutcome.Retry(
                            retry.delay(), retry.failure().inStep(place.head().name())),
                    error);
        }
        if (!(outcome instanceof DeliveryOutcome.Dead gaveUp)) {
            throw replay.unwind(outcome, error);
        }
        StoredMessage message = replay.leased().message();
        log.atWarn()
                .setCause(error instanceof UndecodableException ? null : error)
                .log(
                        "Message {} on {} has given up its step '{}'",
                        message.id(),
                        message.queue(),
                        place.head().name());
        return replay.record(
                replay.ended(place, State.FAILED, null, gaveUp.failure().summary(), null));
    }

    /** One attempt of a transactional step. */
    private final class Transaction {

        private final Replay replay;
        private final Replay.Place place;
        private boolean entered;
        private @Nullable Throwable failure;
        private @Nullable Append append;
        private @Nullable Appended written;
        private @Nullable Appended committed;

        Transaction(Replay replay, Replay.Place place) {
            this.replay = replay;
            this.place = place;
        }

        RecordEntry run(Callable<Append> attempt) {
            takeSlot();
            try {
                transactions.get().executeWithoutResult(status -> work(status, attempt));
            } catch (Throwable e) {
                // A rollback that fails must not hide why it was made.
                failure = Objects.requireNonNullElse(failure, e);
            } finally {
                slots.free().release();
            }
            if (committed != null) {
                if (failure != null) {
                    log.warn(
                            "The step '{}' of {} is recorded, but a callback failed after the commit",
                            place.head().name(),
                            replay.leased().message(),
                            failure);
                }
                return replay.written(requireNonNull(append), committed);
            }
            if (written != null && replay.isStored(requireNonNull(append))) {
                return replay.written(append, written); // only the answer to the commit was lost
            }
            if (!entered && failure instanceof CannotCreateTransactionException) {
                throw replay.unwind(OutcomeRules.NOT_NOW, failure);
            }
            return failed(
                    replay,
                    place,
                    Objects.requireNonNullElseGet(
                            failure,
                            () -> new UnexpectedRollbackException("The step's transaction was marked rollback-only")));
        }

        private void takeSlot() {
            while (true) {
                replay.throwIfStopped();
                try {
                    slots.free().acquire();
                    return;
                } catch (InterruptedException mayBeAStop) {
                    // The loop looks whether it is.
                }
            }
        }

        private void work(TransactionStatus status, Callable<Append> attempt) {
            entered = true;
            try {
                Append done = attempt.call();
                append = done;
                // Last of all, so that the message's row is locked only for the commit itself.
                TransactionSynchronizationManager.registerSynchronization(
                        new BeforeCommit(status, () -> write(done), this::rollBack));
            } catch (Throwable e) {
                throw rollBack(e);
            }
        }

        private void write(Append done) {
            replay.throwIfTimedOut();
            Thread.interrupted(); // on a virtual thread, a pending interrupt would close the connection
            caller.checkWritable();
            caller.boundRemainingCalls(Sessions.DEADLINE);
            Appended result = caller.join(session -> {
                Appended appended =
                        appending.append(session, List.of(done), true).get(0);
                session.afterCommit(() -> committed = appended);
                return appended;
            });
            if (result == Appended.FENCED) {
                throw replay.leaseLost();
            }
            written = result;
        }

        /** Carries any exception, checked too, through the transaction template. */
        private RuntimeException rollBack(Throwable why) {
            failure = why;
            return new IllegalStateException("The step failed", why);
        }
    }
}
