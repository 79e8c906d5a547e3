package dev.txqueue.benchmarks.txqueue;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Threads that take orders by hand until they are closed. */
final class Receivers implements AutoCloseable {

    private static final int THREADS = 4;

    private final List<CompletableFuture<Void>> threads;
    private volatile boolean closed;

    /** @param turn receives once, and acks what it got */
    Receivers(Runnable turn) {
        threads = Stream.generate(
                        () -> CompletableFuture.runAsync(() -> repeat(turn), task -> new Thread(task).start()))
                .limit(THREADS)
                .toList();
    }

    static Receivers of(QueueReceiver receiver, Shop shop) {
        return new Receivers(() -> {
            List<Lease> leases = receiver.receive(Route.ORDERS, Setup.AT_A_TIME, Duration.ofMinutes(1));
            leases.forEach(lease -> shop.handle(lease.payload(Order.class)));
            receiver.ackAll(leases);
        });
    }

    private void repeat(Runnable turn) {
        while (!closed) {
            turn.run();
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(CompletableFuture::join);
    }
}
