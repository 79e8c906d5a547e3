package dev.txqueue.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.databases.TcpProxy.Loss;
import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Node;
import dev.txqueue.faults.cluster.Patience;
import dev.txqueue.faults.history.Checker;
import dev.txqueue.faults.history.History;
import dev.txqueue.faults.history.History.Finish;
import dev.txqueue.faults.history.History.Leftover;
import dev.txqueue.faults.history.Violation;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import dev.txqueue.faults.postgres.Postgres;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Promises that only separate JVMs can show. Each has a heap of 256 MiB, and exits if that runs out. */
class ProcessTest {

    private final Postgres postgres = Postgres.shared();

    @Test
    void twoNodesHandle100000MessagesExactlyOnce() throws Exception {
        try (Cluster cluster = cluster("two-nodes")) {
            cluster.tables().create();
            Node first = cluster.addWorker().start();
            cluster.addWorker().start().awaitReady();

            for (int i = 0; i < 100; i++) {
                send(cluster, first, cluster.order(1000, Lane.TRANSACTIONAL, Behaviour.SUCCEED, 0));
            }

            History history = drain(cluster);
            assertThat(history.effects().size()).isEqualTo(100_000);
            assertThat(history.finishes().stream().map(Finish::worker).distinct())
                    .containsExactlyInAnyOrder("worker-1", "worker-2");
        }
    }

    @Test
    void aBacklogOfLargeMessagesDrainsInASmallHeap() throws Exception {
        int count = Integer.getInteger("faults.large-messages", 200);
        try (Cluster cluster = cluster("large-messages")) {
            cluster.tables().create();
            Node sender = cluster.addSender().start();
            for (int i = 0; i < count; i++) {
                send(cluster, sender, cluster.order(1, Lane.PLAIN, Behaviour.SUCCEED, 4 << 20));
            }

            Node worker = cluster.addWorker().start();

            assertThat(drain(cluster).finishes()).hasSize(count);
            assertThat(worker.launches()).isOne();
        }
    }

    @Test
    void aMessageThatHaltsTheJvmDiesAfterFiveCrashesAndAlone() throws Exception {
        try (Cluster cluster = cluster("poison", "txqueue.defaults.lease-duration=3s")) {
            cluster.tables().create();
            Node sender = cluster.addSender().start();
            // Slow neighbours on both sides are under way, or leased and waiting, when the JVM halts.
            send(cluster, sender, cluster.order(20, Lane.PLAIN, Behaviour.SUCCEED_SLOWLY, 0));
            Order poison = cluster.order(1, Lane.PLAIN, Behaviour.HALT_THE_JVM, 0);
            send(cluster, sender, poison);
            send(cluster, sender, cluster.order(20, Lane.PLAIN, Behaviour.SUCCEED_SLOWLY, 0));

            Node worker = cluster.addWorker().start();

            History history = drain(cluster);
            assertThat(history.leftovers())
                    .extracting(Leftover::message, Leftover::reason)
                    .containsExactly(tuple(poison.first(), Reason.CRASHED));
            assertThat(worker.halts()).isEqualTo(5);
            assertThat(history.starts().stream().filter(start -> start.message() != poison.first()))
                    .as("the crashes hit the neighbours too")
                    .hasSizeGreaterThan(40);
        }
    }

    @Test
    void sevenNodesStartWhenTheEighthIsKilledWhileMigrating() throws Exception {
        try (Cluster cluster = cluster("migration", "spring.datasource.hikari.minimum-idle=0")) {
            Node victim = cluster.addWorker();
            Future<Void> migrating = victim.proxy().dropReplyTo("CREATE FUNCTION", Loss.SILENCE);
            victim.start();
            Patience.await("the first node is halfway through the schema").until(migrating::isDone);
            List<Node> others = new ArrayList<>();
            for (int i = 0; i < 7; i++) {
                others.add(cluster.addWorker().start());
            }
            Patience.await("the others wait for it").until(() -> sessionsTryingTheMigrationLock() >= 7);

            victim.retire();

            others.forEach(Node::awaitReady);
            assertThat(others).extracting(Node::launches).containsOnly(1);
            cluster.tables().create();
            for (Node node : others) {
                send(cluster, node, cluster.order(10, Lane.TRANSACTIONAL, Behaviour.SUCCEED, 0));
            }
            assertThat(drain(cluster).effects()).hasSize(70);
        }
    }

    private int sessionsTryingTheMigrationLock() {
        return postgres.direct().jdbc().sql("""
                SELECT count(*) FROM pg_stat_activity
                WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%advisory%'""").query(Integer.class).single();
    }

    private Cluster cluster(String name, String... settings) {
        return new Cluster(Cluster.logDirectory(name), postgres, "", settings);
    }

    private static void send(Cluster cluster, Node sender, Order order) throws InterruptedException {
        assertThat(cluster.send(sender, order)).as("%s commits", order).isTrue();
    }

    /** Waits as long as the workers make progress, then stops them and checks what they did. */
    private static History drain(Cluster cluster) throws IOException, InterruptedException {
        Patience.awaitZero(
                "the backlog shrinks", () -> (long) cluster.recorder().backlog());
        Patience.awaitZero(
                "the queues are empty",
                () -> cluster.tables().unsettledUpTo(Long.MAX_VALUE).values().stream()
                        .mapToLong(Long::longValue)
                        .sum());
        History history = cluster.finish();
        assertThat(Violation.summary(Checker.check(history))).isEmpty();
        return history;
    }
}
