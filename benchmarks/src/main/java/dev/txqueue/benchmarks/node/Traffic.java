package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Order;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Sends at a steady rate until it is stopped. It catches up after a delay, as independent callers would. */
final class Traffic {

    private static final int THREADS = 8;
    private static final int FIRST_INDEX = 500_000_000;

    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger sent = new AtomicInteger();
    private final long start = System.nanoTime();
    private final CompletableFuture<Void> senders;
    private volatile boolean stopped;

    Traffic(int perSecond, Consumer<Order> send) {
        senders = LocalNode.onThreads(Math.min(THREADS, perSecond), () -> {
            while (!stopped) {
                int number = next.getAndIncrement();
                long due = start + number * 1_000_000_000L / perSecond;
                while (!stopped && due - System.nanoTime() > 0) {
                    LockSupport.parkNanos(Math.min(due - System.nanoTime(), 50_000_000));
                }
                if (!stopped) {
                    send.accept(Order.of(FIRST_INDEX + number));
                    sent.incrementAndGet();
                }
            }
        });
    }

    Node.Placed stop() {
        stopped = true;
        double seconds = (System.nanoTime() - start) / 1e9;
        senders.join();
        return new Node.Placed(sent.get(), seconds);
    }
}
