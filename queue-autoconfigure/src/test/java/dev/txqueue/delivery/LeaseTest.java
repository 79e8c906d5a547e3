package dev.txqueue.delivery;

import static dev.txqueue.delivery.Nodes.admin;
import static dev.txqueue.delivery.Nodes.await;
import static dev.txqueue.delivery.Nodes.awaitDrained;
import static dev.txqueue.delivery.Nodes.outbox;
import static dev.txqueue.delivery.Nodes.stats;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CancelResult;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

class LeaseTest {

    private final Nodes nodes = new Nodes();

    @Test
    void aRepeatableReadListenerOutlivesItsLeaseAndRunsOnce() {
        JdbcClient jdbc = nodes.database().jdbc();
        jdbc.sql("create table effect (run int)").update();
        nodes.node("lease-duration=2s").withBean(Slow.class).run(node -> {
            outbox(node).send("q", "a");
            awaitDrained(node);
            assertThat(jdbc.sql("select run from effect").query(Integer.class).list())
                    .containsExactly(1);
        });
    }

    @Test
    void leasesHoldWhileThePoolIsDrained() {
        var gate = new CountDownLatch(1);
        var listener = Recorder.waitingFor(gate);
        nodes.node()
                .run(rival -> nodes.node(listener, "lease-duration=2s")
                        .withPropertyValues("spring.datasource.hikari.maximum-pool-size=2")
                        .run(node -> {
                            outbox(node).send("q", "a");
                            listener.awaitSeen(1);
                            DataSource pool = node.getBean(DataSource.class);
                            QueueReceiver receiver = rival.getBean(QueueReceiver.class);
                            try (Connection first = pool.getConnection();
                                    Connection second = pool.getConnection()) {
                                assertThat(first).isNotSameAs(second);
                                await().during(Duration.ofSeconds(4))
                                        .until(() -> stats(rival).running() == 1
                                                && receiver.receive("q", 1, Duration.ofMinutes(5))
                                                        .isEmpty());
                            }
                            gate.countDown();
                            awaitDrained(node);
                            assertThat(listener.seen).containsExactly("a");
                        }));
    }

    @Test
    void shutdownHandsBackWithNoAttemptSpent() {
        var listener = Recorder.runningUntilStopped();
        nodes.node().run(survivor -> {
            long id = outbox(survivor).send("q", "a").id();
            nodes.node(listener, "lease-duration=10m").run(node -> listener.awaitSeen(1));
            await().until(() -> stats(survivor).ready() == 1);
            assertThat(admin(survivor).find(id).orElseThrow().attempts()).isZero();
        });
    }

    @Test
    void aBusyNodeLeavesTheRestToOthers() {
        var busy = Recorder.waitingFor(new CountDownLatch(1));
        var idle = new Recorder();
        nodes.node(busy, "concurrency=1", "lease-duration=10m").run(first -> {
            outbox(first).queue("q").sendAll(List.of("a", "b", "c", "d"));
            busy.awaitSeen(1);
            nodes.node(idle).run(second -> idle.awaitSeen(3));
            assertThat(idle.seen).containsExactlyInAnyOrder("b", "c", "d");
        });
    }

    @Test
    void cancelStopsARunningMessageForGood() {
        var listener = Recorder.runningUntilStopped();
        nodes.node(listener).run(node -> {
            long id = outbox(node).send("q", "a").id();
            listener.awaitSeen(1);
            assertThat(admin(node).cancel(id)).isEqualTo(CancelResult.ALREADY_RUNNING);
            await().until(() -> admin(node).find(id).isEmpty());
            assertThat(listener.seen).containsExactly("a");
        });
    }

    static class Slow {
        private final AtomicInteger runs = new AtomicInteger();
        private final JdbcClient jdbc;

        Slow(DataSource dataSource) {
            this.jdbc = JdbcClient.create(dataSource);
        }

        @Transactional(isolation = Isolation.REPEATABLE_READ)
        @QueueListener("q")
        public void on(String payload) throws InterruptedException {
            jdbc.sql("insert into effect values (?)")
                    .param(runs.incrementAndGet())
                    .update();
            Thread.sleep(3_500);
        }
    }
}
