package dev.txqueue.benchmarks.peer;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Setup;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads of a library that hands messages over in memory after the commit. Until it is released the backlog waits
 * here, so the library drains on its normal path and not on its slower one for recovery.
 */
final class HeldExecutor implements Executor {

    private final BlockingQueue<Runnable> backlog = new LinkedBlockingQueue<>();
    private final ThreadPoolExecutor threads =
            new ThreadPoolExecutor(Setup.PEER_THREADS, Setup.PEER_THREADS, 0, TimeUnit.SECONDS, backlog);
    private final boolean discards;

    HeldExecutor(Listener listener) {
        discards = listener == Listener.NONE;
    }

    @Override
    public void execute(Runnable task) {
        if (!discards) {
            backlog.add(task);
        }
    }

    void release() {
        threads.prestartAllCoreThreads();
    }

    void stop() {
        backlog.clear();
        threads.shutdown();
        try {
            if (!threads.awaitTermination(1, TimeUnit.MINUTES)) {
                throw new IllegalStateException("The handlers did not stop");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
