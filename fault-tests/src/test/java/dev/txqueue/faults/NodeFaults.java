package dev.txqueue.faults;

import static dev.txqueue.faults.cluster.Fault.anyOf;

import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Fault;
import dev.txqueue.faults.cluster.Node;
import dev.txqueue.faults.cluster.Node.Jvm;
import dev.txqueue.faults.cluster.Patience;
import dev.txqueue.faults.history.Checker;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import dev.txqueue.faults.node.Takeover;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Faults of a JVM. Those of a worker wait until it is in the middle of a transactional delivery. */
final class NodeFaults {

    private static final Duration PAST_THE_LEASE = FaultRun.LEASE.multipliedBy(2);
    private static final Duration A_MOMENT = Duration.ofMillis(500);

    static final List<Fault> ALL = List.of(
            new Fault("kill a worker", 8, NodeFaults::killWorker),
            new Fault("kill a sender", 5, NodeFaults::killSender),
            new Fault("freeze a worker", 5, NodeFaults::freezeWorker),
            new Fault("freeze a worker until a takeover", 3, NodeFaults::stageTakeovers),
            new Fault("freeze a sender", 4, NodeFaults::freezeSender),
            new Fault("restart the workers in turn", 3, NodeFaults::restartWorkers),
            new Fault("drain a worker's pool", 5, NodeFaults::drainPool),
            new Fault("send a message that halts the JVM", 1, NodeFaults::poison));

    private NodeFaults() {}

    private static void killWorker(Cluster cluster, Random random) {
        anyOf(cluster.workers(), random).strike(jvm -> holdDeliveries(jvm) && jvm.kill());
    }

    private static void killSender(Cluster cluster, Random random) {
        anyOf(cluster.senders(), random).strike(Jvm::kill);
    }

    private static void freezeWorker(Cluster cluster, Random random) {
        anyOf(cluster.workers(), random).strike(jvm -> holdDeliveries(jvm) && jvm.freeze(PAST_THE_LEASE));
    }

    /**
     * Counts only once the worker has woken with its transaction open while its successor still runs. Any other freeze
     * may never reach the fence. Two at once would each wait for the other's victim.
     */
    private static synchronized void stageTakeovers(Cluster cluster, Random random) {
        for (Takeover.Place place : Takeover.Place.values()) {
            stageTakeover(cluster, random, place);
        }
    }

    private static void stageTakeover(Cluster cluster, Random random, Takeover.Place place) {
        int index = random.nextInt(cluster.workers().size());
        Node other = cluster.workers().get((index + 1) % cluster.workers().size());
        cluster.workers().get(index).strike(holder -> {
            Jvm successor = other.awaitReady();
            if (!holder.ask("catch-holder " + place)) {
                return false;
            }
            boolean takenOver = successor.ask("expect-successor " + holder.caught())
                    && holder.freezeDuring(frozen -> successor.ask("await-successor"));
            boolean triedToCommit = holder.ask("release-holder");
            return successor.ask("release-successor") && takenOver && triedToCommit;
        });
    }

    private static void freezeSender(Cluster cluster, Random random) {
        anyOf(cluster.senders(), random).strike(jvm -> jvm.freeze(PAST_THE_LEASE));
    }

    private static void restartWorkers(Cluster cluster, Random random) {
        for (Node worker : cluster.workers()) {
            worker.strike(jvm -> holdDeliveries(jvm) && jvm.terminate());
            worker.awaitReady();
        }
    }

    private static void drainPool(Cluster cluster, Random random) {
        anyOf(cluster.workers(), random).strike(jvm -> jvm.ask("drain-pool " + PAST_THE_LEASE));
    }

    private static void poison(Cluster cluster, Random random) {
        Node sender = anyOf(cluster.senders(), random);
        Order order = Patience.await("the poison is sent")
                .until(() -> sendPoison(cluster, sender), Optional::isPresent)
                .orElseThrow();
        Patience.awaitZero("the poison is a dead letter", () -> stepsLeft(cluster, order.first()));
    }

    /** Each start is a step, since the JVM must come back after it, and so is the dead letter. */
    private static long stepsLeft(Cluster cluster, int poison) {
        boolean dead = cluster.tables().crashed().stream().anyMatch(letter -> letter.message() == poison);
        return dead
                ? 0
                : 1 + Math.max(0, Checker.CRASHES_ALLOWED - cluster.recorder().startsOf(poison));
    }

    private static Optional<Order> sendPoison(Cluster cluster, Node sender) throws InterruptedException {
        Order order = cluster.order(1, Lane.PLAIN, Behaviour.HALT_THE_JVM, 0);
        return cluster.send(sender, order) ? Optional.of(order) : Optional.empty();
    }

    private static boolean holdDeliveries(Jvm jvm) throws InterruptedException {
        return jvm.ask("hold-deliveries " + A_MOMENT);
    }
}
