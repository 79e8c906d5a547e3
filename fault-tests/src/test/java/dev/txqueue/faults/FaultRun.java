package dev.txqueue.faults;

import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Database;
import dev.txqueue.faults.cluster.Fault;
import dev.txqueue.faults.cluster.Node;
import dev.txqueue.faults.cluster.Patience;
import dev.txqueue.faults.cluster.Recorder;
import dev.txqueue.faults.history.History;
import dev.txqueue.faults.history.History.Leftover;
import dev.txqueue.faults.history.History.Round;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionTimeoutException;

/** Breaks a loaded cluster in rounds of overlapping faults, and after each round waits for it to mend itself. */
final class FaultRun implements AutoCloseable {

    static final Duration LEASE = Duration.ofSeconds(2);

    private static final int SPREAD_MILLIS = 1500;

    /**
     * @param faults the least to inflict; every kind is inflicted in any case
     * @param messages the least to commit
     * @param rate the most messages to send in a second
     * @param overlap how many faults a round has
     */
    record Plan(long seed, int faults, int messages, int rate, int overlap) {}

    private final Cluster cluster;
    private final Recorder recorder;
    private final List<Fault> kinds;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Long> redriven = ConcurrentHashMap.newKeySet();

    /** What the last recovery was last seen to wait for. */
    private volatile String awaited = "nothing";

    FaultRun(Path logs, Database database, List<Fault> kinds) {
        this.cluster = new Cluster(
                logs,
                database,
                database.timeoutParameters(Duration.ofSeconds(3)),
                "txqueue.defaults.lease-duration=" + LEASE,
                "faults.schedules=true",
                "spring.datasource.hikari.maximum-pool-size=14",
                "spring.datasource.hikari.connection-timeout=2000",
                "spring.datasource.hikari.validation-timeout=250");
        this.recorder = cluster.recorder();
        this.kinds = kinds;
    }

    /** Ends early if the cluster does not recover, and leaves the outcome to the checker. */
    History run(Plan plan) throws IOException, InterruptedException {
        cluster.tables().create();
        for (int i = 0; i < 2; i++) {
            cluster.addWorker().start();
            cluster.addSender().start();
        }
        cluster.nodes().forEach(Node::awaitReady);
        Patience.await("the schedules are declared")
                .until(() -> cluster.senders().get(0).awaitReady().ask("declare-schedules"));
        Random random = new Random(plan.seed());
        Schedule schedule = new Schedule(kinds, new Random(random.nextLong()));
        Load load = new Load(cluster, new Random(random.nextLong()), plan.rate());
        load.start();
        int rounds = (Math.max(plan.faults(), kinds.size()) + plan.overlap() - 1) / plan.overlap();
        boolean healthy = true;
        try {
            for (int round = 1; healthy && round <= rounds; round++) {
                long share = (long) plan.messages() * round / rounds;
                if (share > 0) {
                    load.easeOffAt(share);
                }
                healthy = round(schedule.next(plan.overlap()), random) && commits(share);
            }
        } finally {
            load.stop();
        }
        if (healthy) {
            cluster.tables().awaitOpenSends();
        }
        // After a failure too, so that what is merely under way is not reported as stuck.
        settles(() -> true);
        return cluster.finish();
    }

    /** How many sound messages lost five leases to the faults, and were redriven as an operator would. */
    int redriven() {
        return redriven.size();
    }

    private boolean round(List<Fault> faults, Random random) throws InterruptedException {
        List<String> names = faults.stream().map(Fault::name).toList();
        long startedAt = System.nanoTime();
        if (!inflict(faults, random)) {
            return false;
        }
        long healedAt = System.nanoTime();
        awaited = "nothing";
        boolean recovered = settles(() -> holds(
                        "a sender",
                        cluster.senders().stream().allMatch(sender -> recorder.hasSentSince(sender, healedAt)))
                && holds(
                        "a worker's turn",
                        cluster.workers().stream().allMatch(node -> recorder.hasWorkedEveryLaneSince(node, healedAt)))
                && holds("a schedule", recorder.hasEveryScheduleTickedSince(healedAt)));
        long endedAt = System.nanoTime();
        recorder.round(new Round(names, names(cluster.workers()), names(cluster.senders()), healedAt, endedAt));
        System.out.printf(
                "%,9d sent | %4.1f s of faults | %4.1f s to recover, last for %s | %s%n",
                recorder.confirmedMessages(),
                (healedAt - startedAt) / 1e9,
                (endedAt - healedAt) / 1e9,
                awaited,
                String.join(", ", names));
        if (recovered) {
            // Not sooner, or this would free the locks of abandoned sessions, which is aid.
            cluster.nodes().forEach(node -> node.proxy().cutSilencedConnections());
        }
        return recovered;
    }

    private boolean holds(String what, boolean condition) {
        if (!condition) {
            awaited = what;
        }
        return condition;
    }

    private boolean inflict(List<Fault> faults, Random random) throws InterruptedException {
        List<Callable<Boolean>> tasks = new ArrayList<>();
        for (Fault fault : faults) {
            Random own = new Random(random.nextLong());
            tasks.add(() -> {
                Thread.sleep(own.nextInt(SPREAD_MILLIS));
                fault.action().inflict(cluster, own);
                return true;
            });
        }
        List<Future<Boolean>> outcomes = threads.invokeAll(tasks);
        boolean struck = true;
        for (int i = 0; i < faults.size(); i++) {
            try {
                outcomes.get(i).get();
            } catch (ExecutionException e) {
                recorder.mishap("could not " + faults.get(i).name() + ": " + e.getCause());
                struck = false;
            }
        }
        return struck;
    }

    /** Lets the load catch up with its plan, so that the messages are spread over the rounds. */
    private boolean commits(long messages) {
        return inTime(() ->
                Patience.awaitZero("messages commit", () -> Math.max(0, messages - recorder.confirmedMessages())));
    }

    /** Waits until the condition holds and every message that exists now has been dealt with. */
    private boolean settles(BooleanSupplier condition) {
        return inTime(() -> {
            long newest = Patience.await("the database answers").until(cluster.tables()::newestId, id -> true);
            Patience.awaitZero("the older messages are done", () -> {
                Map<String, Long> unsettled = cluster.tables().unsettledUpTo(newest);
                holds("messages in " + unsettled.keySet(), unsettled.isEmpty());
                return unsettled.values().stream().mapToLong(Long::longValue).sum() + redriveUnlucky();
            });
            Patience.await("every node works again").until(condition::getAsBoolean);
        });
    }

    private boolean inTime(Runnable waiting) {
        try {
            waiting.run();
            return true;
        } catch (ConditionTimeoutException e) {
            recorder.mishap(e.getMessage());
            return false;
        }
    }

    private int redriveUnlucky() throws InterruptedException {
        List<Leftover> unlucky = cluster.tables().crashed().stream()
                .filter(letter -> !cluster.isPoison(letter.message()))
                .toList();
        for (Leftover letter : unlucky) {
            redriven.add(letter.id());
            cluster.senders().get(0).awaitReady().ask("redrive " + letter.id());
        }
        return unlucky.size();
    }

    private static List<String> names(List<Node> nodes) {
        return nodes.stream().map(Node::name).toList();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        threads.shutdownNow();
        cluster.close();
    }
}
