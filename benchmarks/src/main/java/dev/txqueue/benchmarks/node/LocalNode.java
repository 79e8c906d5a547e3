package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import dev.txqueue.benchmarks.peer.BareJdbcContender;
import dev.txqueue.benchmarks.peer.DbSchedulerContender;
import dev.txqueue.benchmarks.peer.JobRunrContender;
import dev.txqueue.benchmarks.peer.KafkaProducerContender;
import dev.txqueue.benchmarks.peer.ModulithContender;
import dev.txqueue.benchmarks.peer.TransactionOutboxContender;
import dev.txqueue.benchmarks.txqueue.TxQueueContender;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node inside the child JVM. */
final class LocalNode implements Node {

    private static final int LOAD_THREADS = 3;
    private static final int LOAD_CHUNK = 2_000;

    private @Nullable Shop shop;
    private @Nullable Contender contender;

    @Override
    public void open(Setup setup) {
        shop = new Shop(setup);
        contender = switch (setup.library()) {
            case TXQUEUE -> new TxQueueContender(setup, shop);
            case DB_SCHEDULER -> new DbSchedulerContender(setup, shop);
            case JOBRUNR -> new JobRunrContender(shop);
            case TRANSACTION_OUTBOX -> new TransactionOutboxContender(setup, shop);
            case MODULITH -> new ModulithContender(setup, shop);
            case JDBC -> new BareJdbcContender(setup, shop);
            case KAFKA -> new KafkaProducerContender(setup);
        };
    }

    @Override
    public void load(int messages, int orderingKeys) {
        AtomicInteger next = new AtomicInteger();
        inParallel(LOAD_THREADS, () -> {
            for (int from = next.getAndAdd(LOAD_CHUNK); from < messages; from = next.getAndAdd(LOAD_CHUNK)) {
                List<Order> orders = IntStream.range(from, Math.min(from + LOAD_CHUNK, messages))
                        .mapToObj(Order::of)
                        .toList();
                if (orderingKeys == 0) {
                    contender().load(orders);
                } else {
                    contender().loadKeyed(orders, orderingKeys);
                }
            }
        });
    }

    @Override
    public void awaitFullPool() {
        shop().awaitFullPool();
    }

    @Override
    public void startWorkers() {
        contender().startWorkers();
    }

    @Override
    public Handled handled() {
        return new Handled(shop().tally().count(), shop().tally().firstStart());
    }

    @Override
    public Placed placeFor(Duration length, int threads, boolean send) {
        AtomicInteger next = new AtomicInteger();
        long start = System.nanoTime();
        inParallel(threads, () -> {
            while (System.nanoTime() - start < length.toNanos()) {
                Order order = Order.of(next.getAndIncrement());
                if (send) {
                    contender().place(order);
                } else {
                    shop().place(order, () -> {});
                }
            }
        });
        return new Placed(next.get(), (System.nanoTime() - start) / 1e9);
    }

    @Override
    public long[] placePaced(int orders, int perSecond, int threads) {
        // Even gaps would fall into step with a poll.
        long[] due = new Random(1)
                .longs(orders, 0, orders * 1_000_000_000L / perSecond)
                .sorted()
                .toArray();
        long[] commits = new long[orders];
        AtomicInteger next = new AtomicInteger();
        long start = System.nanoTime();
        inParallel(threads, () -> {
            for (int i = next.getAndIncrement(); i < orders; i = next.getAndIncrement()) {
                while (System.nanoTime() - start < due[i]) {
                    LockSupport.parkNanos(due[i] - (System.nanoTime() - start));
                }
                commits[i] = contender().place(Order.of(i));
            }
        });
        return commits;
    }

    @Override
    public void traceStarts(int orders) {
        shop().tally().trace(orders);
    }

    @Override
    public long[] starts() {
        return shop().tally().starts();
    }

    @Override
    public void close() {
        if (contender != null) {
            contender.close();
            contender = null;
        }
        if (shop != null) {
            shop.close();
            shop = null;
        }
    }

    private Shop shop() {
        return Objects.requireNonNull(shop, "The node is not open");
    }

    private Contender contender() {
        return Objects.requireNonNull(contender, "The node is not open");
    }

    private static void inParallel(int threads, Runnable work) {
        CompletableFuture.allOf(Stream.generate(
                                () -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
                        .limit(threads)
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
