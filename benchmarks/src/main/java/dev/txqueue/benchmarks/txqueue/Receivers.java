package dev.txqueue.benchmarks.txqueue;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Threads that take orders with {@link QueueReceiver} until they are closed. */
final class Receivers implements AutoCloseable {

    private static final int THREADS = 4;
    private static final int AT_A_TIME = 100;

    private final List<CompletableFuture<Void>> threads;
    private volatile boolean closed;

    Receivers(QueueReceiver receiver, Shop shop) {
        threads = Stream.generate(() ->
                        CompletableFuture.runAsync(() -> receive(receiver, shop), task -> new Thread(task).start()))
                .limit(THREADS)
                .toList();
    }

    private void receive(QueueReceiver receiver, Shop shop) {
        while (!closed) {
            List<Lease> leases = receiver.receive(Route.ORDERS, AT_A_TIME, Duration.ofMinutes(1));
            leases.forEach(lease -> shop.handle(lease.payload(Order.class)));
            receiver.ackAll(leases);
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(CompletableFuture::join);
    }
}
