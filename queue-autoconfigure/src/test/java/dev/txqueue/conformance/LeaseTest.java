package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Delivery;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageState;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

@OnEveryDatabase
class LeaseTest {

    @Test
    void aRepeatableReadListenerOutlivesItsLeaseAndRunsOnce(Cluster cluster) {
        Node node = cluster.start(cluster.application().beans(Slow.class).settings(Cluster.SOON_RENEWED));
        node.queue("q").send("a");
        node.awaitDrained("q");
        assertThat(node.effects().of("q")).containsExactly("run 1");
    }

    @Test
    void leasesHoldWhileThePoolIsDrained(Cluster cluster) throws SQLException {
        var gate = new CountDownLatch(1);
        var listener = Recorder.waitingFor(gate);
        Node rival = cluster.start();
        Node node = cluster.start(cluster.application()
                .beans(listener)
                .settings(Cluster.SOON_RENEWED, "spring.datasource.hikari.maximum-pool-size=2"));
        node.queue("q").send("a");
        listener.awaitSeen(1);
        DataSource pool = node.bean(DataSource.class);
        QueueReceiver receiver = rival.bean(QueueReceiver.class);
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            assertThat(first).isNotSameAs(second);
            cluster.awaitRenewal();
            assertThat(receiver.receive("q", 1, Duration.ofMinutes(5))).isEmpty();
        }
        gate.countDown();
        node.awaitDrained("q");
        assertThat(listener.seen).containsExactly("a");
    }

    @Test
    void aBusyNodeLeavesTheRestToOthers(Cluster cluster) {
        var busy = Recorder.waitingFor(new CountDownLatch(1));
        var idle = new Recorder();
        cluster.start(busy, "concurrency=1", "lease-duration=10m").queue("q").sendAll(List.of("a", "b", "c", "d"));
        busy.awaitSeen(1);
        cluster.start(idle);

        // The busy node need not have "a", which it hands back if it is slow to start it.
        assertThat(Stream.concat(idle.awaitSeen(3).stream(), busy.seen.stream()))
                .containsExactlyInAnyOrder("a", "b", "c", "d");
    }

    @Test
    void aLongJobResumesOnAnotherNodeAfterADeployWithNoAttemptSpent(Cluster cluster) {
        var old = new Recorder((payload, delivery) -> {
            delivery.log("Page 1 is done");
            delivery.checkpoint(new Page(1));
            delivery.progress(1, 2);
            Recorder.runUntilStopped(delivery);
        });
        var resumed = new Recorder((payload, delivery) -> cluster.seen()
                .add("q", tuple(delivery.lastCheckpoint(Page.class), delivery.attempt(), delivery.isRedelivered())));
        Node leaving = cluster.start(old, "lease-duration=10m");
        long id = leaving.queue("q").send("export").id();
        await().until(() -> leaving.find(id).progress() != null);

        Node staying = cluster.start(resumed);
        MessageDetails running = staying.find(id);
        assertThat(running.state()).isEqualTo(MessageState.RUNNING);
        assertThat(running.progress()).isEqualTo(new MessageDetails.Progress(1, 2));
        assertThat(running.log()).extracting(MessageDetails.LogLine::text).containsExactly("Page 1 is done");

        leaving.close();
        staying.awaitDrained("q");
        assertThat(cluster.seen().on("q")).containsExactly(tuple(Optional.of(new Page(1)), 1, true));
    }

    @Test
    void aTransactionalListenersJournalShowsBeforeItCommitsAndSurvivesItsRollback(Cluster cluster) {
        Node node = cluster.start(Journalling.class);
        long id = node.queue("q").send("a").id();
        await().until(() -> node.find(id).progress() != null);
        assertThat(node.find(id).log()).hasSize(1);
        assertThat(node.effects().of("q")).isEmpty();

        node.seen().add("go on", true);
        node.awaitDrained("q");
        assertThat(node.effects().of("q")).containsExactly("from page 7");
    }

    record Page(int number) {}

    static class Slow {
        private final AtomicInteger runs = new AtomicInteger();

        @Autowired
        Effects effects;

        @Transactional(isolation = Isolation.REPEATABLE_READ)
        @QueueListener("q")
        public void on(String payload) throws InterruptedException {
            effects.write("q", "run " + runs.incrementAndGet());
            Thread.sleep(7_000);
        }
    }

    static class Journalling {
        @Autowired
        Effects effects;

        @Autowired
        Seen seen;

        @Transactional(isolation = Isolation.REPEATABLE_READ)
        @QueueListener("q")
        public void on(String payload, Delivery delivery) {
            effects.write(
                    "q", "from page " + delivery.lastCheckpoint(Integer.class).orElse(0));
            delivery.log("Started");
            delivery.checkpoint(7);
            delivery.progress(7, 9);
            seen.await("go on", 1);
            if (delivery.attempt() == 1) {
                throw new IllegalStateException("failed");
            }
        }
    }
}
