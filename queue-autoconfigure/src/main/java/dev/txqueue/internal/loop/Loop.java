package dev.txqueue.internal.loop;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** A daemon thread that repeats one step, survives its failures, and reports them without flooding the log. */
public final class Loop {

    /** What a step returns to sleep until it is woken. */
    public static final long UNTIL_WOKEN = TimeUnit.DAYS.toNanos(1);

    private static final Logger log = LoggerFactory.getLogger(Loop.class);
    private static final long FIRST_BACKOFF = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MAX_BACKOFF = TimeUnit.SECONDS.toNanos(1);
    private static final long REMINDER = TimeUnit.MINUTES.toNanos(1);

    /** One round of a chore. */
    @FunctionalInterface
    public interface Step {

        /** Returns the nanoseconds to wait before the next round. */
        long run() throws Exception;
    }

    /**
     * How a loop is doing.
     *
     * @param busyFor how long the current step has taken, or zero between steps
     * @param failingFor how long its steps have failed without a break, or zero
     * @param failure why the last step failed, or null if it succeeded
     */
    public record Status(
            String name,
            Duration busyFor,
            Duration failingFor,
            @Nullable String failure) {}

    private final String name;
    private final Step step;
    private final Thread thread;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile boolean woken;
    private volatile boolean stopped;
    private volatile boolean busy;
    private volatile long stepStartedAt;
    private volatile long failingSince;
    private volatile @Nullable String failure;
    private long backoff;
    private long reportedAt;

    public Loop(String name, Step step) {
        this.name = name;
        this.step = step;
        this.thread = new Thread(null, this::run, "txqueue-" + name, 0, false);
        thread.setDaemon(true);
        // From Java 19, a thread that inherits no thread-locals does not inherit this either.
        thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    }

    /** Starts the thread, unless it has been started. */
    public void start() {
        if (!started.get() && started.compareAndSet(false, true)) {
            thread.start();
        }
    }

    /** Ends the current wait, or the next one if a step is running. */
    public void wake() {
        if (!woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
    }

    /** Lets the current step finish, and runs no other. */
    public void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Returns whether the thread has ended. */
    public boolean join(Duration patience) throws InterruptedException {
        thread.join(Math.max(1, patience.toMillis()));
        return !thread.isAlive();
    }

    public Status status() {
        String cause = failure;
        long now = System.nanoTime();
        return new Status(
                name,
                Duration.ofNanos(busy ? now - stepStartedAt : 0),
                Duration.ofNanos(cause == null ? 0 : now - failingSince),
                cause);
    }

    /** Lets a step that runs for a long time say that its failures are over. */
    public void succeeded() {
        if (failure != null) {
            failure = null;
            log.info("TxQueue's {} works again", name);
        }
    }

    /** The first line of the root cause, for the log. PostgreSQL quotes the failing row, payload and all, below it. */
    public static String headline(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error)
                .toString()
                .lines()
                .findFirst()
                .orElse("");
    }

    private void run() {
        while (!stopped) {
            woken = false;
            long wait = runStep();
            long end = System.nanoTime() + wait;
            // Wake-ups do not cut a backoff short, or a busy application would hammer a failing database.
            while (wait > 0 && !stopped && (failure != null || !woken)) {
                LockSupport.parkNanos(this, wait);
                Thread.interrupted();
                wait = end - System.nanoTime();
            }
        }
    }

    private long runStep() {
        stepStartedAt = System.nanoTime();
        busy = true;
        try {
            long wait = step.run();
            succeeded();
            return Math.min(wait, UNTIL_WOKEN);
        } catch (Throwable e) {
            return failed(e);
        } finally {
            busy = false;
        }
    }

    private long failed(Throwable e) {
        boolean first = failure == null;
        String cause = NestedExceptionUtils.getMostSpecificCause(e).toString();
        if (!stopped && (first || System.nanoTime() - reportedAt > REMINDER)) {
            reportedAt = System.nanoTime();
            log.warn("TxQueue's {} failed and will keep trying: {}", name, headline(e));
            log.debug("The failure of TxQueue's {}", name, e);
        }
        if (first) {
            // A step that hung before it failed has been failing since it began.
            failingSince = stepStartedAt;
        }
        failure = cause;
        backoff = first ? FIRST_BACKOFF : Math.min(backoff * 2, MAX_BACKOFF);
        return backoff;
    }
}
