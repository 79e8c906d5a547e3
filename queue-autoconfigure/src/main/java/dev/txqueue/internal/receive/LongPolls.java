package dev.txqueue.internal.receive;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.receive.WaitingLine.Poll;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Receives that wait for a message and hold no thread. One thread leases for them all, when a wake-up says so. Behind the
 * wake-ups is one sweep for all their queues. Nothing runs until the first one waits.
 */
public final class LongPolls implements Wakeups.Listener, SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(LongPolls.class);

    private final QueueReceiver receiver;
    private final Sessions sessions;
    private final Leasing leasing;
    private final Leases leases;
    private final Wakeups wakeups;
    private final long pollInterval;
    private final Map<String, WaitingLine> lines = new HashMap<>();
    private ClockReading clock = new ClockReading(0, System.nanoTime());
    private @Nullable Loop loop;
    private boolean running = true;

    public LongPolls(
            QueueReceiver receiver,
            Sessions sessions,
            Leasing leasing,
            Leases leases,
            Wakeups wakeups,
            Duration pollInterval) {
        this.receiver = receiver;
        this.sessions = leases.grace().watching(sessions);
        this.leasing = leasing;
        this.leases = leases;
        this.wakeups = wakeups;
        this.pollInterval = pollInterval.toNanos();
    }

    /** Completes with the first messages that can be leased, or with none after the wait. A cancel ends the wait. */
    @SuppressWarnings("FutureReturnValueIgnored") // the caller gets the answer itself
    public synchronized CompletableFuture<List<Lease>> await(
            String queue, int max, Duration leaseDuration, Duration wait) {
        if (!running) {
            return CompletableFuture.completedFuture(List.of());
        }
        if (loop == null) {
            loop = new Loop("long-polls", this::step);
            loop.start();
            wakeups.add(this);
        }
        Poll poll = new Poll(
                max,
                leaseDuration,
                System.nanoTime() + wait.toNanos(),
                new CompletableFuture<>(),
                new CompletableFuture<>());
        WaitingLine line = lines.computeIfAbsent(queue, WaitingLine::new);
        line.polls.addFirst(poll);
        poll.end().completeOnTimeout(true, wait.toNanos(), TimeUnit.NANOSECONDS).thenRun(() -> end(line, poll));
        poll.answer().whenComplete((answer, error) -> poll.end().complete(true));
        wakeLoop();
        return poll.answer();
    }

    @Override
    public synchronized void wake(String queue, long dueAt) {
        WaitingLine line = lines.get(queue);
        if (line != null && dueAt < line.dueAt) {
            line.expect(dueAt);
            wakeLoop();
        }
    }

    @Override
    public synchronized void missed() {
        lines.values().forEach(WaitingLine::sweepSoon);
        wakeLoop();
    }

    @Override
    public synchronized void start() {
        running = true;
    }

    /** The default phase comes before the web server's graceful shutdown, which would wait for these requests. */
    @Override
    public void stop() {
        List<Poll> waiting;
        synchronized (this) {
            running = false;
            if (loop != null) {
                loop.stop();
                loop = null;
                wakeups.remove(this);
            }
            waiting =
                    lines.values().stream().flatMap(line -> line.polls.stream()).toList();
        }
        waiting.forEach(poll -> poll.end().complete(true));
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    private void wakeLoop() {
        if (loop != null) {
            loop.wake();
        }
    }

    /** An answer is given outside the lock, since the web server takes its own locks for it. */
    private void end(WaitingLine line, Poll poll) {
        synchronized (this) {
            if (poll.equals(line.served)) {
                return;
            }
            line.polls.remove(poll);
            if (line.polls.isEmpty()) {
                lines.remove(line.queue, line);
            }
        }
        poll.answer().complete(List.of());
    }

    private long step() {
        List<WaitingLine> unswept = linesWhere(line -> System.nanoTime() - line.sweepAt >= 0);
        if (!unswept.isEmpty()) {
            sweep(unswept);
        }
        linesWhere(line -> line.dueAt <= clock.now()).forEach(this::serve);
        return nanosUntilWork();
    }

    private synchronized List<WaitingLine> linesWhere(Predicate<WaitingLine> test) {
        return lines.values().stream().filter(test).toList();
    }

    private synchronized long nanosUntilWork() {
        return lines.values().stream()
                .mapToLong(line -> Math.min(line.sweepAt - System.nanoTime(), clock.nanosUntil(line.dueAt)))
                .min()
                .orElse(Loop.UNTIL_WOKEN);
    }

    private void sweep(List<WaitingLine> unswept) {
        long askedAt = System.nanoTime();
        List<String> queues = unswept.stream().map(line -> line.queue).toList();
        Leasing.Sweep sweep = sessions.call(session -> leasing.sweep(session, queues));
        synchronized (this) {
            clock = new ClockReading(sweep.now(), askedAt);
            unswept.forEach(line -> line.swept(sweep.now(), pollInterval));
            sweep.heads().forEach(head -> wake(head.queue(), head.position().dueAt()));
        }
        if (sweep.hasExpiredLease() || leases.grace().isAway()) {
            sessions.transact(leases::reclaimExpired);
        }
    }

    private void serve(WaitingLine line) {
        Poll poll;
        synchronized (this) {
            if (line.polls.isEmpty() || line.served != null) {
                return;
            }
            poll = line.serve();
        }
        try {
            // The JVM's one timer thread may be late, and a message could then pass from one abandoned poll to the
            // next.
            if (System.nanoTime() - poll.endsAt() >= 0) {
                poll.end().complete(true);
                return;
            }
            List<Lease> received = receiver.receive(line.queue, poll.max(), poll.leaseDuration());
            if (!received.isEmpty() && !poll.answer().complete(received)) {
                // Its client has gone meanwhile.
                ManualLease.handBack(received);
            }
        } catch (RuntimeException e) {
            if (!poll.answer().completeExceptionally(e)) {
                log.warn(
                        "A long poll failed after its client had gone. Its messages return when their leases run out",
                        e);
            }
        } finally {
            served(line, poll);
        }
    }

    private void served(WaitingLine line, Poll poll) {
        synchronized (this) {
            line.served = null;
            if (!poll.end().isDone()) {
                return;
            }
            // There may be more, for the next in line.
            line.expect(0);
            line.sweepSoon();
        }
        end(line, poll);
    }
}
