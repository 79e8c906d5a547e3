package dev.txqueue.internal.delivery;

import dev.txqueue.Finding;
import dev.txqueue.internal.message.StoredMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Ends one queue's deliveries at their timeout, and keeps track of the handlers that run on regardless. */
public final class Timeouts {

    private static final Duration TIME_TO_STOP = Duration.ofSeconds(1);
    private static final Duration REMINDER = Duration.ofMinutes(5);

    private final ScheduledExecutorService timers;
    private final Consumer<Finished> onFinished;
    private final Runnable onAbandoned;

    /** The messages that have timed out, until their handlers return. */
    private final Set<Long> overrunning = ConcurrentHashMap.newKeySet();

    /** The first message of each call that has also had its time to stop. */
    private final Set<LeasedMessage> abandoned = ConcurrentHashMap.newKeySet();

    /** @param onFinished takes the outcomes that a call cannot return in time */
    public Timeouts(ScheduledExecutorService timers, Consumer<Finished> onFinished, Runnable onAbandoned) {
        this.timers = timers;
        this.onFinished = onFinished;
        this.onAbandoned = onAbandoned;
    }

    /** How many threads are lost to handlers that ignore their timeout. */
    public int abandonedThreads() {
        return abandoned.size();
    }

    public Optional<Finding> finding() {
        List<StoredMessage> messages = abandoned.stream()
                .map(LeasedMessage::message)
                .sorted(Comparator.comparingLong(StoredMessage::id))
                .toList();
        return messages.stream()
                .findFirst()
                .map(first -> new Finding(
                        Finding.Kind.ABANDONED_DELIVERY,
                        first.queue(),
                        "The listener of %s ignores its timeout, and still runs on %d of this node's threads, first for message %d. The log shows where."
                                .formatted(first.queue(), messages.size(), first.id())));
    }

    boolean isStillRunning(StoredMessage message) {
        return !overrunning.isEmpty() && overrunning.contains(message.id());
    }

    /** Hands on outcomes that must not wait for a call, which may hang. */
    void handOn(List<Finished> finished) {
        finished.forEach(onFinished);
    }

    /** Returns what to run once the call has left its thread. */
    Runnable watch(List<LeasedMessage> call, DeliveryLog log) {
        Duration timeout = call.get(0).policy().timeout();
        if (timeout == null) {
            return () -> {};
        }
        Future<?> alarm = timers.schedule(() -> timeOut(call, log), timeout.toNanos(), TimeUnit.NANOSECONDS);
        return () -> {
            alarm.cancel(false);
            synchronized (call.get(0)) {
                call.forEach(leased -> overrunning.remove(leased.message().id()));
                abandoned.remove(call.get(0));
            }
        };
    }

    private void timeOut(List<LeasedMessage> call, DeliveryLog log) {
        List<Finished> timedOut = new ArrayList<>();
        synchronized (call.get(0)) {
            for (LeasedMessage leased : call) {
                leased.timeOut(OutcomeRules.timedOut(
                                leased.message(),
                                leased.policy(),
                                call.size() > 1,
                                leased.lease().clock().now()))
                        .ifPresent(timedOut::add);
            }
            timedOut.forEach(
                    finished -> overrunning.add(finished.settlement().message().id()));
        }
        for (Finished finished : timedOut) {
            log.outcome(finished.settlement().message(), finished.settlement().outcome(), null);
            onFinished.accept(finished);
        }
        if (!timedOut.isEmpty()) {
            checkAfter(TIME_TO_STOP, call.get(0), log);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the timers
    private void checkAfter(Duration wait, LeasedMessage first, DeliveryLog log) {
        timers.schedule(() -> check(first, log), wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void check(LeasedMessage first, DeliveryLog log) {
        Thread thread;
        synchronized (first) {
            thread = first.thread();
            if (thread == null) {
                return;
            }
            abandoned.add(first);
        }
        onAbandoned.run();
        log.abandoned(first.message(), thread);
        checkAfter(REMINDER, first, log);
    }
}
