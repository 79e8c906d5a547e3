package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Contender;
import dev.txqueue.benchmarks.contender.Order;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.contender.Shop;
import dev.txqueue.benchmarks.peer.BareJdbcContender;
import dev.txqueue.benchmarks.peer.DbSchedulerContender;
import dev.txqueue.benchmarks.peer.DbosContender;
import dev.txqueue.benchmarks.peer.JobRunrContender;
import dev.txqueue.benchmarks.peer.KafkaProducerContender;
import dev.txqueue.benchmarks.peer.ModulithContender;
import dev.txqueue.benchmarks.peer.NamastackContender;
import dev.txqueue.benchmarks.peer.QuartzContender;
import dev.txqueue.benchmarks.peer.TransactionOutboxContender;
import dev.txqueue.benchmarks.txqueue.TxQueueContender;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node inside the child JVM. */
final class LocalNode implements Node {

    private static final int LOAD_THREADS = 3;
    private static final int LOAD_CHUNK = 2_000;

    private @Nullable Shop shop;
    private @Nullable Contender contender;
    private @Nullable Traffic traffic;

    @Override
    public void open(Setup setup) {
        ManagementFactory.getThreadMXBean().resetPeakThreadCount();
        shop = new Shop(setup);
        contender = switch (setup.library()) {
            case TXQUEUE -> new TxQueueContender(setup, shop);
            case DB_SCHEDULER -> new DbSchedulerContender(setup, shop);
            case JOBRUNR -> new JobRunrContender(shop);
            case TRANSACTION_OUTBOX -> new TransactionOutboxContender(setup, shop);
            case MODULITH -> new ModulithContender(setup, shop);
            case NAMASTACK -> new NamastackContender(shop);
            case GRAPHILE -> throw new IllegalArgumentException("graphile-worker runs in Node.js");
            case QUARTZ -> new QuartzContender(shop);
            case DBOS -> new DbosContender(shop);
            case JDBC -> new BareJdbcContender(setup, shop);
            case KAFKA -> new KafkaProducerContender(setup);
        };
    }

    @Override
    public void load(int messages, Route route) {
        AtomicInteger next = new AtomicInteger();
        inParallel(LOAD_THREADS, () -> {
            for (int from = next.getAndAdd(LOAD_CHUNK); from < messages; from = next.getAndAdd(LOAD_CHUNK)) {
                List<Order> orders = IntStream.range(from, Math.min(from + LOAD_CHUNK, messages))
                        .mapToObj(Order::of)
                        .toList();
                contender().load(orders, route);
            }
        });
    }

    @Override
    public void send(int index, Route route) {
        contender().send(Order.of(index), route);
    }

    @Override
    public void schedule(String queue, Instant first) {
        contender().schedule(queue, first);
    }

    @Override
    public long redrive() {
        return contender().redrive();
    }

    @Override
    public long purge() {
        return contender().purge();
    }

    @Override
    public long heap() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    @Override
    public int peakThreads() {
        return ManagementFactory.getThreadMXBean().getPeakThreadCount();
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
    public Placed placeFor(Duration length, int threads, Route route) {
        return route.kind() == Route.Kind.NOTHING
                ? flatOut(length, threads, order -> shop().place(order, () -> {}))
                : flatOut(length, threads, order -> contender().place(order, route));
    }

    @Override
    public Placed sendFor(Duration length, int threads, Route route) {
        return flatOut(length, threads, order -> contender().send(order, route));
    }

    private static Placed flatOut(Duration length, int threads, Consumer<Order> work) {
        AtomicInteger next = new AtomicInteger();
        long start = System.nanoTime();
        inParallel(threads, () -> {
            // At least once, since a stall may outlast a short round before any thread has started.
            do {
                work.accept(Order.of(next.getAndIncrement()));
            } while (System.nanoTime() - start < length.toNanos());
        });
        return new Placed(next.get(), (System.nanoTime() - start) / 1e9);
    }

    @Override
    public long[] placePaced(int orders, int perSecond, int threads, Route route) {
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
                commits[i] = contender().place(Order.of(i), route);
            }
        });
        return commits;
    }

    @Override
    public void startTraffic(int perSecond, Route route) {
        traffic = new Traffic(perSecond, order -> contender().send(order, route));
    }

    @Override
    public Placed stopTraffic() {
        return Objects.requireNonNull(traffic, "No traffic was started").stop();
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
        onThreads(threads, work).join();
    }

    static CompletableFuture<Void> onThreads(int threads, Runnable work) {
        return CompletableFuture.allOf(Stream.generate(
                        () -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
                .limit(threads)
                .toArray(CompletableFuture<?>[]::new));
    }
}
