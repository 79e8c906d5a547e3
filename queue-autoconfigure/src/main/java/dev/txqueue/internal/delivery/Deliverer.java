package dev.txqueue.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.txqueue.BatchFailureException;
import dev.txqueue.Delivery;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.RetryLaterException;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.observation.QueueMeters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;

/** Takes messages that share a handler to their outcomes, on the calling thread. */
public final class Deliverer {

    private static final DeliveryOutcome UNTIL_DATABASE_IS_BACK =
            new DeliveryOutcome.Defer(Micros.of(Duration.ofSeconds(1)), false);

    private final Engine engine;
    private final QueueMeters.OfQueue meters;
    private final DeliveryLog log = new DeliveryLog();
    private final ScheduledExecutorService timers;

    public Deliverer(Engine engine, String queue, ScheduledExecutorService timers) {
        this.engine = engine;
        this.meters = engine.meters().of(queue);
        this.timers = timers;
    }

    /** Returns false if a handler threw, and so may have left anything behind on the thread. */
    public boolean deliver(List<LeasedMessage> jobs) {
        List<LeasedMessage> starting = new ArrayList<>(jobs.size());
        List<Delivery> deliveries = new ArrayList<>(jobs.size());
        List<Object> bound = new ArrayList<>(jobs.size());
        for (LeasedMessage job : jobs) {
            Delivery delivery = new ListenerDelivery(job, engine);
            Object arguments = prepare(job, delivery);
            if (arguments != null) {
                starting.add(job);
                deliveries.add(delivery);
                bound.add(arguments);
            }
        }
        if (starting.isEmpty()) {
            return true;
        }
        Handler handler = requireNonNull(starting.get(0).handler());
        HandlerInvocation call =
                engine.invoker().prepare(handler, starting, Collections.unmodifiableList(deliveries), bound);
        run(call, starting);
        conclude(call, handler, starting);
        return call.failure() == null;
    }

    /** Returns the handler's arguments, or null if the message has been finished instead. */
    private @Nullable Object prepare(LeasedMessage job, Delivery delivery) {
        DeliveryOutcome obstacle = obstacle(job);
        if (obstacle != null) {
            finish(job, obstacle, null);
            return null;
        }
        try {
            Object arguments = requireNonNull(job.handler()).bind(delivery, job.message());
            if (arguments == null) {
                finish(job, job.ack(null), null);
            } else if (job.message().atMostOnce() && !markStarted(job)) {
                finish(job, OutcomeRules.RELEASE, null);
                return null;
            }
            return arguments;
        } catch (DataAccessException e) {
            finish(job, UNTIL_DATABASE_IS_BACK, null);
        } catch (Throwable e) {
            fail(job, e);
        }
        return null;
    }

    private @Nullable DeliveryOutcome obstacle(LeasedMessage job) {
        DeliveryStoppedException.Reason stopped = job.stopReason();
        long nanoTime = System.nanoTime();
        if (stopped != null || job.lease().mayHaveRunOut(nanoTime)) {
            return stopped == null ? OutcomeRules.RELEASE : OutcomeRules.stopped(stopped);
        }
        StoredMessage message = job.message();
        long now = job.lease().clock().at(nanoTime);
        DeliveryOutcome outcome = OutcomeRules.beforeStart(message, job.policy(), now);
        if (outcome != null || job.handler() != null) {
            return outcome;
        }
        String why = !engine.codecs().canRead(message.payload().codec())
                ? "No PayloadCodec is named '" + message.payload().codec() + "'"
                : message.type() == null
                        ? "No listener takes a message without a type name"
                        : "No listener takes the type '" + message.type() + "'";
        log.unreadable(message, why);
        return OutcomeRules.unreadable(message, job.policy(), why, now);
    }

    private boolean markStarted(LeasedMessage job) {
        Store store = engine.store();
        return store.side().transact(session -> store.leases().markStarted(session, job.message()));
    }

    private void run(HandlerInvocation call, List<LeasedMessage> jobs) {
        long start = System.nanoTime();
        for (LeasedMessage job : jobs) {
            long now = job.lease().clock().at(start);
            if (!job.hasStarted()) {
                meters.waited(now - job.message().dueAt());
            }
            job.start(now, jobs.size() > 1);
        }
        Duration timeout = jobs.get(0).policy().timeout();
        Future<?> alarm =
                timeout == null ? null : timers.schedule(() -> timeOut(jobs), timeout.toNanos(), TimeUnit.NANOSECONDS);
        DeliveryLog.enter(jobs);
        try {
            call.run();
        } finally {
            jobs.forEach(LeasedMessage::leaveThread);
            Thread.interrupted();
            DeliveryLog.leave();
            if (alarm != null) {
                alarm.cancel(false);
            }
            meters.handlerTook(System.nanoTime() - start);
        }
    }

    private void conclude(HandlerInvocation call, Handler handler, List<LeasedMessage> jobs) {
        Throwable failure = call.failure();
        if (call.isCommitted()) {
            jobs.forEach(LeasedMessage::finishCommitted);
            if (failure != null) {
                log.failedAfterCommit(jobs.get(0).message(), failure);
            }
        } else if (failure == null) {
            jobs.forEach(job -> job.finish(job.ack(call.reply())));
        } else if (failure instanceof CannotCreateTransactionException && !call.wasEntered()) {
            jobs.forEach(job -> job.finishUnstarted(UNTIL_DATABASE_IS_BACK));
        } else if (failure instanceof BatchFailureException named && names(named, jobs)) {
            failNamed(handler, jobs, named.failures());
        } else if (jobs.size() == 1 || OutcomeRules.instructionIn(failure) instanceof RetryLaterException) {
            jobs.forEach(job -> fail(job, failure));
        } else if (handler.isTransactional() && !areStillHeld(jobs)) {
            jobs.forEach(job -> job.finish(OutcomeRules.RELEASE));
        } else {
            // Halving finds the bad message, and only its own failure spends an attempt.
            deliver(jobs.subList(0, jobs.size() / 2));
            deliver(jobs.subList(jobs.size() / 2, jobs.size()));
        }
    }

    /** A commit whose reply was lost may have succeeded, and its messages must then not be delivered again. */
    private boolean areStillHeld(List<LeasedMessage> jobs) {
        Store store = engine.store();
        List<StoredMessage> messages = jobs.stream().map(LeasedMessage::message).toList();
        try {
            return store.side().transact(session -> store.leases().areSurelyHeld(session, messages));
        } catch (DataAccessException unknown) {
            return false;
        }
    }

    private static boolean names(BatchFailureException named, List<LeasedMessage> jobs) {
        Set<Integer> positions = named.failures().keySet();
        return !positions.isEmpty() && positions.stream().allMatch(index -> index >= 0 && index < jobs.size());
    }

    private void failNamed(Handler handler, List<LeasedMessage> jobs, Map<Integer, Throwable> failures) {
        List<LeasedMessage> rest = new ArrayList<>();
        for (int i = 0; i < jobs.size(); i++) {
            Throwable cause = failures.get(i);
            if (cause == null) {
                rest.add(jobs.get(i));
            } else {
                fail(jobs.get(i), cause);
            }
        }
        if (!handler.isTransactional()) {
            rest.forEach(job -> job.finish(job.ack(null)));
        } else {
            deliver(rest);
        }
    }

    private void fail(LeasedMessage job, Throwable error) {
        DeliveryStoppedException.Reason stopped = job.stopReason();
        if (error instanceof UnavailableException) {
            job.finishUnstarted(stopped != null ? OutcomeRules.stopped(stopped) : OutcomeRules.RELEASE);
            return;
        }
        DeliveryOutcome outcome = stopped != null
                ? OutcomeRules.stopped(stopped)
                : OutcomeRules.threw(
                        job.message(), job.policy(), error, job.lease().clock().now());
        finish(job, outcome, error);
    }

    private void timeOut(List<LeasedMessage> jobs) {
        for (LeasedMessage job : jobs) {
            DeliveryOutcome outcome = OutcomeRules.timedOut(
                    job.message(),
                    job.policy(),
                    jobs.size() > 1,
                    job.lease().clock().now());
            if (job.timeOut(outcome)) {
                log.outcome(job.message(), outcome, null);
            }
        }
        log.watchOverrun(jobs.get(0), timers);
    }

    private void finish(LeasedMessage job, DeliveryOutcome outcome, @Nullable Throwable error) {
        if (job.finish(outcome)) {
            log.outcome(job.message(), outcome, error);
        }
    }
}
