package dev.txqueue.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.txqueue.BatchFailureException;
import dev.txqueue.Delivery;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.handler.UnavailableException;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.journal.HandlerJournal;
import dev.txqueue.internal.store.lease.Leases;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;

/** Takes leased messages that share a handler to their outcomes, on the calling thread. */
public final class Deliverer {

    /**
     * What came of one call.
     *
     * @param finished leaves out what {@link Timeouts} has handed on: messages that timed out, or did not join their batch
     * @param again the parts of a failed batch that each need a call of their own, on a clean thread
     */
    public record Result(List<Finished> finished, List<List<LeasedMessage>> again) {}

    private final HandlerInvoker invoker;
    private final Codecs codecs;
    private final Sessions sessions;
    private final Leases leases;
    private final HandlerJournal journal;
    private final QueueMeters meters;
    private final DeliveryLog log = new DeliveryLog();

    public Deliverer(
            HandlerInvoker invoker,
            Codecs codecs,
            Sessions sessions,
            Leases leases,
            HandlerJournal journal,
            QueueMeters meters) {
        this.invoker = invoker;
        this.codecs = codecs;
        this.sessions = sessions;
        this.leases = leases;
        this.journal = journal;
        this.meters = meters;
    }

    /** Finds each message's handler. It has none if this node lacks a listener for its type, or the codec that wrote it. */
    public List<LeasedMessage> route(Endpoint endpoint, List<StoredMessage> messages, HeldLease lease) {
        long receivedAt = System.nanoTime();
        return messages.stream()
                .map(message -> new LeasedMessage(
                        message,
                        endpoint.policy(),
                        codecs.canRead(message.payload().codec())
                                ? endpoint.router().route(message.type())
                                : null,
                        lease,
                        receivedAt))
                .toList();
    }

    public Result deliver(List<LeasedMessage> messages, Timeouts timeouts) {
        Result result = new Result(new ArrayList<>(messages.size()), new ArrayList<>(0));
        try {
            deliver(messages, timeouts, result);
        } catch (Throwable e) {
            // Most likely the heap is full. The messages must still get an outcome, or their leases would renew for
            // ever.
            Failure failure = Failure.of(e.getClass().getName());
            result.again().clear();
            for (LeasedMessage leased : messages) {
                leased.finish(OutcomeRules.failed(
                                leased.message(),
                                leased.policy(),
                                failure,
                                leased.lease().clock().now()))
                        .ifPresent(result.finished()::add);
            }
        }
        return result;
    }

    private void deliver(List<LeasedMessage> messages, Timeouts timeouts, Result result) {
        List<LeasedMessage> starting = new ArrayList<>(messages.size());
        List<Delivery> deliveries = new ArrayList<>(messages.size());
        List<Object> bound = new ArrayList<>(messages.size());
        for (LeasedMessage leased : messages) {
            Delivery delivery = new ListenerDelivery(leased, journal, codecs);
            Object arguments = prepare(leased, delivery, timeouts, result);
            if (arguments != null) {
                starting.add(leased);
                deliveries.add(delivery);
                bound.add(arguments);
            }
        }
        if (!starting.isEmpty()) {
            timeouts.handOn(result.finished());
            result.finished().clear();
            Handler handler = requireNonNull(starting.get(0).handler());
            HandlerInvocation call =
                    invoker.prepare(handler, starting, Collections.unmodifiableList(deliveries), bound);
            run(call, starting, timeouts);
            conclude(call, handler, starting, result);
        }
    }

    /** Returns the handler's arguments, or null if the message has been given its outcome instead. */
    private @Nullable Object prepare(LeasedMessage leased, Delivery delivery, Timeouts timeouts, Result result) {
        DeliveryOutcome obstacle = obstacle(leased, timeouts);
        if (obstacle != null) {
            finish(leased, obstacle, null, result);
            return null;
        }
        try {
            Object arguments = requireNonNull(leased.handler()).bind(delivery, leased.message());
            if (arguments == null) {
                finish(leased, leased.ack(null), null, result);
            } else if (leased.message().atMostOnce()
                    && !sessions.transact(session -> leases.markStarted(session, leased.message()))) {
                finish(leased, DeliveryOutcome.RELEASE, null, result);
                return null;
            }
            return arguments;
        } catch (DataAccessException e) {
            finish(leased, OutcomeRules.NOT_NOW, null, result);
        } catch (Throwable e) {
            fail(leased, e, result);
        }
        return null;
    }

    private @Nullable DeliveryOutcome obstacle(LeasedMessage leased, Timeouts timeouts) {
        DeliveryStoppedException.Reason stopped = leased.stopReason();
        long nanoTime = System.nanoTime();
        if (stopped != null || leased.lease().mayHaveRunOut(nanoTime)) {
            return OutcomeRules.stopped(stopped);
        }
        StoredMessage message = leased.message();
        long now = leased.lease().clock().at(nanoTime);
        DeliveryOutcome outcome = OutcomeRules.beforeStart(message, leased.policy(), now);
        if (outcome != null || leased.handler() != null) {
            return outcome == null && timeouts.isStillRunning(message) ? OutcomeRules.NOT_NOW : outcome;
        }
        String why = !codecs.canRead(message.payload().codec())
                ? "No PayloadCodec is named '" + message.payload().codec() + "'"
                : message.type() == null
                        ? "No listener takes a message without a type name"
                        : "No listener takes the type '" + message.type() + "'";
        log.unreadable(message, why);
        return OutcomeRules.unreadable(message, leased.policy(), why, now);
    }

    private void run(HandlerInvocation call, List<LeasedMessage> messages, Timeouts timeouts) {
        QueueMeters.OfQueue queue = meters.of(messages.get(0).message().queue());
        long start = System.nanoTime();
        for (LeasedMessage leased : messages) {
            long now = leased.lease().clock().at(start);
            if (!leased.hasStarted()) {
                queue.waited(now - leased.message().dueAt());
            }
            leased.start(now, messages.size() > 1);
        }
        Runnable endWatch = timeouts.watch(messages, log);
        DeliveryLog.enter(messages.get(0).message());
        try {
            call.run();
        } finally {
            messages.forEach(LeasedMessage::leaveThread);
            Thread.interrupted();
            DeliveryLog.leave();
            endWatch.run();
            queue.handlerTook(System.nanoTime() - start);
        }
    }

    private void conclude(HandlerInvocation call, Handler handler, List<LeasedMessage> messages, Result result) {
        Throwable failure = call.failure();
        DeliveryOutcome decided = messages.get(0).decided();
        if (decided != null) {
            finish(messages.get(0), decided, failure, result);
        } else if (call.isCommitted() || failure == null) {
            messages.forEach(leased ->
                    leased.finish(leased.ack(call.reply()), call.isCommitted()).ifPresent(result.finished()::add));
            if (failure != null) {
                log.failedAfterCommit(messages.get(0).message(), failure);
            }
        } else if (failure instanceof CannotCreateTransactionException && !call.wasEntered()) {
            messages.forEach(LeasedMessage::neverStarted);
            messages.forEach(leased -> finish(leased, OutcomeRules.NOT_NOW, null, result));
        } else if (failure instanceof BatchFailureException named && names(named, messages)) {
            failNamed(handler, messages, named.failures(), result);
        } else if (messages.size() == 1 || OutcomeRules.asksToWait(failure)) {
            messages.forEach(leased -> fail(leased, failure, result));
        } else if (handler.isTransactional() && !areStillHeld(messages)) {
            messages.forEach(leased -> finish(leased, DeliveryOutcome.RELEASE, null, result));
        } else {
            // Halving finds the bad message, and only its own failure spends an attempt.
            result.again().add(messages.subList(0, messages.size() / 2));
            result.again().add(messages.subList(messages.size() / 2, messages.size()));
        }
    }

    /** A commit whose reply was lost may have succeeded, and its messages must then not be delivered again. */
    private boolean areStillHeld(List<LeasedMessage> messages) {
        try {
            return sessions.transact(session -> leases.areSurelyHeld(
                    session, messages.stream().map(LeasedMessage::message).toList()));
        } catch (DataAccessException unknown) {
            return false;
        }
    }

    private static boolean names(BatchFailureException named, List<LeasedMessage> messages) {
        Set<Integer> positions = named.failures().keySet();
        return !positions.isEmpty() && positions.stream().allMatch(index -> index >= 0 && index < messages.size());
    }

    private void failNamed(
            Handler handler, List<LeasedMessage> messages, Map<Integer, Throwable> failures, Result result) {
        List<LeasedMessage> rest = new ArrayList<>();
        for (int i = 0; i < messages.size(); i++) {
            Throwable cause = failures.get(i);
            if (cause == null) {
                rest.add(messages.get(i));
            } else {
                fail(messages.get(i), cause, result);
            }
        }
        if (!handler.isTransactional()) {
            rest.forEach(leased -> finish(leased, leased.ack(null), null, result));
        } else if (!rest.isEmpty()) {
            result.again().add(rest);
        }
    }

    private void fail(LeasedMessage leased, Throwable error, Result result) {
        if (error instanceof UnavailableException) {
            leased.neverStarted();
        }
        finish(leased, leased.outcomeOf(error), error, result);
    }

    private void finish(LeasedMessage leased, DeliveryOutcome outcome, @Nullable Throwable error, Result result) {
        leased.finish(outcome).ifPresent(finished -> {
            result.finished().add(finished);
            log.outcome(leased.message(), outcome, error);
        });
    }
}
