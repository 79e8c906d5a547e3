package dev.txqueue.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.internal.handler.AsyncResults;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.handler.HandlerTransaction;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.workflow.Calls;
import dev.txqueue.internal.transaction.BeforeCommit;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** One call of a handler, inside its interceptors and its transaction. */
final class HandlerInvocation {

    private static final Logger log = LoggerFactory.getLogger(HandlerInvocation.class);

    private final CallerTransaction caller;
    private final Settler settler;
    private final Codecs codecs;
    private final List<DeliveryInterceptor> interceptors;
    private final Handler handler;
    private final List<LeasedMessage> messages;
    private final List<Delivery> deliveries;
    private final List<Object> bound;

    private boolean entered;
    private boolean committed;
    private @Nullable Encoded reply;
    private @Nullable Throwable failure;

    HandlerInvocation(
            CallerTransaction caller,
            Settler settler,
            Codecs codecs,
            List<DeliveryInterceptor> interceptors,
            Handler handler,
            List<LeasedMessage> messages,
            List<Delivery> deliveries,
            List<Object> bound) {
        this.caller = caller;
        this.settler = settler;
        this.codecs = codecs;
        this.interceptors = interceptors;
        this.handler = handler;
        this.messages = messages;
        this.deliveries = deliveries;
        this.bound = bound;
    }

    void run() {
        try {
            intercept(0);
        } catch (Throwable e) {
            failure = HandlerFailed.unwrap(e);
        }
        if (failure == null && entered && !committed && handler.isTransactional()) {
            failure = new UnexpectedRollbackException(
                    "The listener joined a transaction of a DeliveryInterceptor or of advice, which did not commit");
        }
    }

    /** Whether the handler's own code was reached. */
    boolean wasEntered() {
        return entered;
    }

    /** Whether the handler's transaction has committed the ack, whatever was thrown afterwards. */
    boolean isCommitted() {
        return committed;
    }

    @Nullable
    Encoded reply() {
        return reply;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    private void intercept(int index) throws Throwable {
        if (index == interceptors.size()) {
            invoke();
        } else if (handler.batchSize() > 0) {
            interceptors.get(index).aroundBatch(deliveries, () -> intercept(index + 1));
        } else {
            interceptors.get(index).around(deliveries.get(0), () -> intercept(index + 1));
        }
    }

    private void invoke() throws Throwable {
        failure = null;
        try {
            HandlerTransaction transaction = handler.transaction();
            entered |= transaction == null;
            Object result = transaction == null
                    ? handler.invoke(bound, deliveries)
                    : transaction.run(() -> handler.invoke(bound, deliveries), this::inTransaction);
            if (failure != null) {
                throw failure; // advice has swallowed it, but the writes are gone
            }
            if (transaction == null || !entered) {
                keepReply(result);
            }
        } catch (Throwable e) {
            failure = HandlerFailed.unwrap(e);
            throw failure;
        }
    }

    private @Nullable Object inTransaction(TransactionOperations transaction, HandlerTransaction.Call rest)
            throws Throwable {
        Assert.state(!committed, "The listener was called again after its transaction had committed with the ack");
        failure = null;
        try {
            return transaction.<@Nullable Object>execute(status -> handle(status, rest));
        } catch (Throwable e) {
            // A rollback that fails must not hide why it was made.
            failure = Objects.requireNonNullElse(failure, HandlerFailed.unwrap(e));
            throw failure;
        }
    }

    private @Nullable Object handle(TransactionStatus status, HandlerTransaction.Call rest) {
        entered = true;
        try {
            Object result = rest.proceed();
            keepReply(result);
            // Last of all, so that the message's row is locked only for the commit itself.
            TransactionSynchronizationManager.registerSynchronization(
                    new BeforeCommit(status, this::acknowledge, HandlerFailed::new));
            return result;
        } catch (Throwable e) {
            failure = e;
            throw new HandlerFailed(e);
        }
    }

    private void keepReply(@Nullable Object returned) throws Throwable {
        Object result = returned;
        for (var stage = AsyncResults.stageOf(result); stage != null; stage = AsyncResults.stageOf(result)) {
            result = settled(stage);
        }
        if (result == null || handler.batchSize() > 0) {
            return;
        }
        LeasedMessage leased = messages.get(0);
        if (leased.message().wantsReply()) {
            reply = codecs.encode("The reply", result);
        } else if (Calls.parentOf(leased.message()).isPresent()) {
            reply = forWorkflow(result);
        } else if (!leased.policy().historyRetention().isZero()) {
            reply = forHistory(leased, result);
        }
    }

    /** A retry would do the work again, only to be refused again. */
    private Encoded forWorkflow(Object result) {
        try {
            return codecs.encode("The call's result", result);
        } catch (IllegalArgumentException e) {
            throw new UndecodableException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Nothing waits for this result, so one that cannot be stored must not fail the delivery. */
    private @Nullable Encoded forHistory(LeasedMessage leased, Object result) {
        try {
            return codecs.encode("The result", result);
        } catch (IllegalArgumentException e) {
            log.debug(
                    "History keeps no result of {}: a {} is too large or cannot be encoded",
                    leased.message(),
                    result.getClass().getName());
            return null;
        }
    }

    /** Only a timeout ends this wait. After any other stop, the work behind the stage still needs its lease. */
    private @Nullable Object settled(CompletionStage<?> stage) throws Throwable {
        CompletableFuture<?> future = stage.toCompletableFuture();
        while (messages.stream().noneMatch(LeasedMessage::isFinished)) {
            try {
                return future.get(1, TimeUnit.SECONDS);
            } catch (ExecutionException e) {
                throw Objects.requireNonNullElse(e.getCause(), e);
            } catch (InterruptedException | TimeoutException stillRunning) {
                // The loop looks again whether a message has timed out.
            }
        }
        throw new DeliveryStoppedException(Reason.TIMEOUT);
    }

    private void acknowledge() {
        List<Settlement> acks = new ArrayList<>(messages.size());
        for (LeasedMessage leased : messages) {
            if (!leased.beginCommit()) {
                throw new DeliveryStoppedException(Reason.TIMEOUT);
            }
            acks.add(leased.settlementFor(leased.ack(reply)));
        }
        Thread.interrupted(); // on a virtual thread, a pending interrupt would close the connection

        caller.checkWritable();
        caller.boundRemainingCalls(Sessions.DEADLINE);
        Runnable withCommit = () -> write(session -> settler.acknowledgeAndCommit(session, acks.get(0)));
        if (!settler.canCarryCommit(acks) || !caller.commitThrough(withCommit)) {
            write(session -> settler.acknowledge(session, acks));
        }
    }

    private void write(Predicate<Session> ack) {
        boolean held = caller.join(session -> {
            session.afterCommit(() -> committed = true);
            return ack.test(session);
        });
        if (!held) {
            messages.forEach(leased -> leased.stop(Reason.LEASE_LOST));
            throw new DeliveryStoppedException(Reason.LEASE_LOST);
        }
    }

    /** Carries any exception, checked too, through the transaction template, which then rolls back. */
    private static final class HandlerFailed extends RuntimeException {

        private static final long serialVersionUID = 1L;

        HandlerFailed(Throwable cause) {
            super(null, cause, false, false);
        }

        static Throwable unwrap(Throwable e) {
            return e instanceof HandlerFailed wrapper ? requireNonNull(wrapper.getCause()) : e;
        }
    }
}
