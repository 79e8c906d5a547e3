package dev.txqueue.faults.node;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds deliveries just before they return, so that a fault is sure to strike in the middle of some. */
final class Gate {

    private record Closure(CountDownLatch caught, CountDownLatch opened) {}

    private volatile @Nullable Closure closure;

    void pass(boolean transactional) throws InterruptedException {
        Closure current = closure;
        if (current != null) {
            if (transactional) {
                current.caught().countDown();
            }
            current.opened().await();
        }
    }

    /** Closes, and says whether a transactional delivery soon came. If so, the gate stays closed for the duration. */
    boolean close(Duration duration) throws InterruptedException {
        Closure current = new Closure(new CountDownLatch(1), new CountDownLatch(1));
        closure = current;
        boolean caught = current.caught().await(1, TimeUnit.SECONDS);
        CompletableFuture.delayedExecutor(caught ? duration.toMillis() : 0, TimeUnit.MILLISECONDS)
                .execute(current.opened()::countDown);
        return caught;
    }
}
