package dev.txqueue.internal.worker;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * The sweeper's place in the workers' pool, which the poller may use between sweeps. Taking turns at it leaves the lease
 * keeper a connection whatever hangs.
 */
final class SpareConnection {

    private final Semaphore place = new Semaphore(1, true);
    private final Executor thread;

    SpareConnection() {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("txqueue-settler-");
        threads.setDaemon(true);
        thread = new ThreadPoolExecutor(0, 1, 2, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
    }

    /** Runs a step of the sweeper's, once the place is back. */
    long keepFor(LongSupplier step) {
        place.acquireUninterruptibly();
        try {
            return step.getAsLong();
        } finally {
            place.release();
        }
    }

    /** Runs work on another thread while the caller runs its own, and waits for both. It runs neither if the sweeper is busy. */
    <T> Optional<Both<T>> tryBoth(Supplier<T> aside, Runnable own) {
        if (place.hasQueuedThreads() || !place.tryAcquire()) {
            return Optional.empty();
        }
        try {
            CompletableFuture<T> first = CompletableFuture.supplyAsync(aside, thread);
            CompletableFuture<Void> second = CompletableFuture.runAsync(own, Runnable::run);
            first.handle((result, failure) -> true).join();
            return Optional.of(new Both<>(first, second));
        } finally {
            place.release();
        }
    }

    /** Each has ended, and either may have failed. */
    record Both<T>(CompletableFuture<T> aside, CompletableFuture<Void> own) {}
}
