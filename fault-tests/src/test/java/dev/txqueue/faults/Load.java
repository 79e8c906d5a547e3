package dev.txqueue.faults;

import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Fault;
import dev.txqueue.faults.cluster.Node;
import dev.txqueue.faults.cluster.Patience;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import dev.txqueue.faults.node.Order.Ending;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Keeps every sender busy with seeded orders, at a steady rate and with a bounded backlog. */
final class Load {

    private static final int THREADS_PER_SENDER = 3;
    private static final int KEYS = 32;
    private static final int EASY_RATE = 1000;
    private static final int ORDERS_PER_DEBOUNCE_KEY = 4;

    /** Debounced orders come often enough to meet a run of their key. */
    private static final List<Lane> LANES = Stream.concat(
                    Stream.of(Lane.values()), Stream.of(Lane.DEBOUNCED, Lane.DEBOUNCED))
            .toList();

    private final Cluster cluster;
    private final Random random;
    private final int rate;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile boolean stopping;
    private volatile long enough = Long.MAX_VALUE;
    private long nextAt;
    private int debouncedOrders;

    Load(Cluster cluster, Random random, int rate) {
        this.cluster = cluster;
        this.random = random;
        this.rate = rate;
        this.nextAt = System.nanoTime();
    }

    void start() {
        for (Node sender : cluster.senders()) {
            for (int i = 0; i < THREADS_PER_SENDER; i++) {
                threads.execute(() -> feed(sender));
            }
        }
    }

    /** Beyond this many committed messages, the load leaves more of the machine to the faults. */
    void easeOffAt(long messages) {
        enough = messages;
    }

    /** Waits for the orders under way. */
    void stop() throws InterruptedException {
        stopping = true;
        threads.shutdown();
        if (!threads.awaitTermination(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
            cluster.recorder().mishap("a send never returned");
            threads.shutdownNow();
        }
    }

    private void feed(Node sender) {
        try {
            while (!stopping) {
                if (sender.ready().isEmpty() || cluster.recorder().backlog() > Math.max(rate, EASY_RATE)) {
                    Thread.sleep(20);
                } else {
                    Order order = nextOrder();
                    TimeUnit.NANOSECONDS.sleep(reserve(order.count()) - System.nanoTime());
                    cluster.send(sender, order);
                    if (order.first() % 50 == 0) {
                        sender.awaitReady().ask("declare-schedules");
                    }
                }
            }
        } catch (InterruptedException | RuntimeException e) {
            cluster.recorder().mishap("the load on " + sender.name() + " ended: " + e);
        }
    }

    private int currentRate() {
        return cluster.recorder().confirmedMessages() < enough ? rate : Math.min(rate, EASY_RATE);
    }

    private synchronized long reserve(int messages) {
        long at = Math.max(nextAt, System.nanoTime());
        nextAt = at + TimeUnit.SECONDS.toNanos(messages) / currentRate();
        return at;
    }

    private synchronized Order nextOrder() {
        Lane lane = Fault.anyOf(LANES, random);
        int count = random.nextInt(5) == 0 ? 1 : random.nextInt(2, largestOrder(lane) + 1);
        Behaviour behaviour = switch (random.nextInt(count * 4)) {
            case 0 -> Behaviour.FAIL_ONCE;
            case 1 -> Behaviour.SUCCEED_SLOWLY;
            default -> Behaviour.SUCCEED;
        };
        Ending ending = switch (random.nextInt(12)) {
            case 0 -> Ending.ROLL_BACK;
            case 1 -> Ending.COMMIT_LATE;
            default -> Ending.COMMIT;
        };
        // A debounce key is soon left behind, so that no later run hides a lost send.
        int key = lane == Lane.DEBOUNCED ? debouncedOrders++ / ORDERS_PER_DEBOUNCE_KEY : random.nextInt(KEYS);
        return new Order(cluster.number(count), count, lane, key, behaviour, 0, ending);
    }

    /** A higher rate makes larger orders, but not in the lanes that commit once per message, which would fall behind. */
    private int largestOrder(Lane lane) {
        return switch (lane) {
            case PLAIN -> Math.max(2, currentRate() / 4);
            case TRANSACTIONAL_BATCH, GROUPED -> Math.max(2, currentRate() / 12);
            case TRANSACTIONAL -> 40;
            case ORDERED, ORDERED_TRANSACTIONAL, AT_MOST_ONCE -> 16;
            case DEBOUNCED, WORKFLOW -> 2;
        };
    }
}
