package dev.txqueue.internal.schedule;

import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.store.schedule.ScheduleNotes;
import dev.txqueue.internal.store.schedule.ScheduleStates;
import dev.txqueue.internal.store.schedule.Timing;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/**
 * Runs the {@link Ticker} while the application runs. It sleeps until the next visit that it knows of, and does not
 * poll: the sweeper's statement finds what other nodes have scheduled.
 */
public final class Scheduler implements SmartLifecycle {

    private static final Duration PATIENCE_AT_STOP = Duration.ofSeconds(2);
    private static final Duration WATCH_RIVAL_EVERY = Duration.ofSeconds(5);
    private static final long FIRST_RETRY = TimeUnit.MILLISECONDS.toNanos(10);

    private final Sessions sessions;
    private final Wakeups wakeups;
    private final Ticker ticker;
    private final Supplier<ListenerSchedules> listeners;
    private @Nullable Run run;

    public Scheduler(Sessions sessions, Wakeups wakeups, Ticker ticker, Supplier<ListenerSchedules> listeners) {
        this.sessions = sessions;
        this.wakeups = wakeups;
        this.ticker = ticker;
        this.listeners = listeners;
    }

    @Override
    public synchronized void start() {
        if (run == null) {
            run = new Run(listeners.get());
            wakeups.add(run);
            run.loop.start();
        }
    }

    @Override
    public synchronized void stop() {
        if (run != null) {
            wakeups.remove(run);
            run.stop();
            run = null;
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return run != null;
    }

    private final class Run implements Wakeups.Listener {

        private final Loop loop = new Loop("scheduler", this::step);
        private final ListenerSchedules own;
        private final Set<String> stored = new HashSet<>();
        private boolean started;
        private long confirmAt = System.nanoTime();
        private long retry = FIRST_RETRY;

        /** By the database's clock. */
        private volatile long wakesAt = Timing.NEVER;

        private volatile boolean stopping;

        Run(ListenerSchedules own) {
            this.own = own;
        }

        @Override
        public void wake(String name, long dueAt) {
            if (name.equals(ScheduleNotes.WAKEUP) && dueAt < wakesAt) {
                loop.wake();
            }
        }

        /** The sweep that follows finds it. */
        @Override
        public void missed() {}

        @Override
        public boolean needsOtherNodes() {
            return false;
        }

        void stop() {
            stopping = true;
            loop.wake();
            try {
                loop.join(PATIENCE_AT_STOP);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            loop.stop();
        }

        private long step() {
            if (stopping) {
                loop.stop();
                stored.forEach(queue -> sessions.change(session -> own.withdraw(session, queue)));
                return 0;
            }
            wakesAt = Timing.NEVER;
            if (!started) {
                own.switchOffDropped(sessions);
                confirm();
                started = true;
                // Until a wake-up or a sweep says otherwise, there is nothing to visit.
                return untilConfirm();
            }
            Ticker.Pass pass = Ticker.Pass.START;
            while (pass.hasMore() && !stopping) {
                confirm();
                Ticker.Pass from = pass;
                pass = sessions.transact(session -> ticker.visit(session, from, own, own::mayTick));
            }
            long wait = Math.min(untilNextVisit(pass.lookedAt()), untilConfirm());
            if (!pass.metLock()) {
                retry = FIRST_RETRY;
                return wait;
            }
            retry = Math.min(2 * retry, Loop.UNTIL_WOKEN);
            return Math.min(wait, retry);
        }

        private void confirm() {
            if (untilConfirm() > 0) {
                return;
            }
            boolean rivalled = false;
            for (Map.Entry<String, Timing> declared : own.declared().entrySet()) {
                String queue = declared.getKey();
                rivalled |= !sessions.transact(
                        session -> own.declare(session, queue, declared.getValue(), !stored.contains(queue)));
                stored.add(queue);
            }
            confirmAt = System.nanoTime() + (rivalled ? WATCH_RIVAL_EVERY : ListenerSchedules.CONFIRM_EVERY).toNanos();
        }

        private long untilConfirm() {
            return own.declared().isEmpty() ? Loop.UNTIL_WOKEN : confirmAt - System.nanoTime();
        }

        private long untilNextVisit(long after) {
            return sessions.call(session -> {
                long next = ScheduleStates.nextVisit(session, after);
                wakesAt = next;
                return next == Timing.NEVER ? Loop.UNTIL_WOKEN : TimeUnit.MICROSECONDS.toNanos(next - session.now());
            });
        }
    }
}
