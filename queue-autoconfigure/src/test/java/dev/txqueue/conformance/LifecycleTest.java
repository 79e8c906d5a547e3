package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.txqueue.CancelResult;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.NodeLog;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.internal.Store;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.transaction.annotation.Isolation;

@OnEveryDatabase
class LifecycleTest {

    @Test
    void renewalOutlivesTheStopSignal(Cluster cluster) throws Exception {
        var gate = new CountDownLatch(1);
        var listener = Recorder.waitingFor(gate);
        Node rival = cluster.start();
        Node leaving = cluster.start(cluster.application()
                .beans(listener)
                .autoConfigurations(LifecycleAutoConfiguration.class)
                .settings(
                        Cluster.SOON_RENEWED,
                        "txqueue.worker.shutdown-timeout=60s",
                        "spring.lifecycle.timeout-per-shutdown-phase=100ms"));
        long id = rival.queue("q").send("a").id();
        listener.awaitSeen(1);

        Future<?> shutdown = inBackground(() -> {
            leaving.close();
            return true;
        });
        cluster.awaitRenewal();
        assertThat(shutdown).isNotDone();
        gate.countDown();
        shutdown.get();

        assertThat(rival.admin().find(id)).isEmpty();
        assertThat(listener.seen).containsExactly("a");
    }

    /** Spring's test framework pauses the cached contexts that are not in use, and restarts them later. */
    @Test
    void aPausedContextTakesNothing(Cluster cluster) {
        List<Recorder> listeners = List.of(new Recorder(), new Recorder());
        List<Node> nodes = listeners.stream().map(cluster::start).toList();
        nodes.get(0).context().pause();

        for (int turn = 0; turn < 4; turn++) {
            Node paused = nodes.get((turn + 1) % 2);
            Node active = nodes.get(turn % 2);
            paused.context().pause();
            paused.queue("q").send("turn " + turn);
            awaitSteady().until(() -> paused.stats("q").ready() == 1);
            active.context().restart();
            active.awaitDrained("q");
        }

        assertThat(listeners.get(0).seen).containsExactly("turn 0", "turn 2");
        assertThat(listeners.get(1).seen).containsExactly("turn 1", "turn 3");
    }

    @Test
    void handlersThatHoldTheWholePoolKeepTheirLeasesAndNeedNoMore(Cluster cluster) {
        var self = new CompletableFuture<Node>();
        var allHold = new CountDownLatch(10);
        var gate = new CountDownLatch(1);
        var listener = new Recorder((payload, delivery) -> {
            Node node = self.join();
            node.transaction(Isolation.REPEATABLE_READ).executeWithoutResult(status -> {
                node.effects().write("q", payload);
                allHold.countDown();
                assertThatNoException().isThrownBy(allHold::await);
                delivery.checkpoint(node.stats("q").running());
                node.outbox().publish("nobody", payload);
                node.seen().add("done", payload);
                assertThatNoException().isThrownBy(gate::await);
            });
        });
        Node node = cluster.start(cluster.application()
                .beans(listener)
                .settings(
                        "spring.datasource.hikari.maximum-pool-size=10",
                        "txqueue.defaults.concurrency=10",
                        Cluster.SOON_RENEWED));
        self.complete(node);

        node.queue("q").sendAll(Collections.nCopies(10, "a"));
        node.seen().await("done", 10);
        cluster.awaitRenewal();
        assertThat(node.stats("q").running()).isEqualTo(10);
        gate.countDown();

        node.awaitDrained("q");
        assertThat(listener.seen).hasSize(10);
        assertThat(node.effects().of("q")).hasSize(10);
    }

    @Test
    void constantRenewalsAndCancelsLoseNoAck(Cluster cluster) throws Exception {
        var handled = new ConcurrentLinkedQueue<Long>();
        var running = new AtomicLong();
        var meddled = new CompletableFuture<Boolean>();
        var listener = new Recorder((payload, delivery) -> {
            handled.add(delivery.id());
            running.set(delivery.id());
            meddled.join();
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        });
        try (NodeLog log = new NodeLog()) {
            Node node = log.follow(() -> cluster.start(listener, "lease-duration=1h"));
            Store store = node.bean(Store.class);
            Set<Long> renewed = new HashSet<>();
            Set<Long> cancelled = new HashSet<>();

            List<Long> ids = node.queue("q").sendAll(Collections.nCopies(2000, "a")).stream()
                    .map(SendResult::id)
                    .toList();
            // The keeper would renew this often only with leases too short to survive a pause of the JVM.
            await().pollInterval(Duration.ofMillis(10)).until(() -> {
                List<Long> tokens = cluster.longs("SELECT token FROM ${t}lease");
                if (!tokens.isEmpty()) {
                    renewed.addAll(store.side().call(session -> store.leasing().renew(session, tokens)));
                }
                for (long id : List.of(running.get(), running.get() + 20)) {
                    if (node.admin().cancel(id) != CancelResult.NOT_FOUND) {
                        cancelled.add(id);
                    }
                }
                if (!renewed.isEmpty() && !cancelled.isEmpty()) {
                    meddled.complete(true);
                }
                return cluster.rows("message") == 0;
            });

            assertThat(renewed).isNotEmpty();
            assertThat(cancelled).isNotEmpty();
            assertThat(handled).doesNotHaveDuplicates();
            assertThat(Stream.concat(handled.stream(), cancelled.stream()).collect(Collectors.toSet()))
                    .isEqualTo(Set.copyOf(ids));
            assertThat(log.warnings()).noneMatch(line -> line.getLoggerName().startsWith("dev.txqueue"));
        }
    }

    @Test
    void twoOpenTransactionsWithTheSameKeysBothCommit(Cluster cluster) throws Exception {
        var listener = new Recorder();
        Node node = cluster.start(listener);
        var bothHaveSent = new CyclicBarrier(2);
        Function<String, SendResult> transaction = name -> node.transaction().execute(status -> {
            node.queue("q").orderingKey("new").send(name);
            assertThatNoException().isThrownBy(() -> bothHaveSent.await(PATIENCE.toSeconds(), TimeUnit.SECONDS));
            SendResult result = node.queue("q").dedupKey("once").send("once");
            node.effects().write("q", name);
            return result;
        });

        Future<SendResult> first = inBackground(() -> transaction.apply("a"));
        Future<SendResult> second = inBackground(() -> transaction.apply("b"));

        assertThat(first.get().duplicate()).isNotEqualTo(second.get().duplicate());
        assertThat(node.effects().of("q")).containsExactly("a", "b");
        node.awaitDrained("q");
        assertThat(listener.seen).containsExactlyInAnyOrder("a", "b", "once");
    }
}
