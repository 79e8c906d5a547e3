package dev.txqueue.delivery;

import static dev.txqueue.delivery.Nodes.admin;
import static dev.txqueue.delivery.Nodes.await;
import static dev.txqueue.delivery.Nodes.awaitDrained;
import static dev.txqueue.delivery.Nodes.outbox;
import static dev.txqueue.delivery.Nodes.stats;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.AtMostOnce;
import dev.txqueue.Attempt;
import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterException;
import dev.txqueue.QueueListener;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;

class FailureTest {

    private final Nodes nodes = new Nodes();

    @Test
    void retriesEndInADeadLetterThatCanBeRedrivenOrDiscarded() {
        var listener = new Recorder((payload, delivery) -> {
            throw new IOException("failure " + delivery.attempt());
        });
        nodes.node(listener, "retry.max-attempts=3").run(node -> {
            long id = outbox(node).send("q", "a").id();
            DeadLetter letter = awaitLetter(node);
            assertThat(letter.reason()).isEqualTo(DeadLetter.Reason.RETRIES_EXHAUSTED);
            assertThat(letter.errors())
                    .extracting(Attempt::error)
                    .satisfiesExactly(
                            error -> assertThat(error).contains("failure 1"),
                            error -> assertThat(error).contains("failure 2"),
                            error -> assertThat(error).contains("failure 3"));

            assertThat(admin(node).redrive(id)).isTrue();
            assertThat(awaitLetter(node).attempts()).isEqualTo(3);
            assertThat(listener.seen).hasSize(6);

            assertThat(admin(node).discard(id)).isTrue();
            assertThat(admin(node).find(id)).isEmpty();
        });
    }

    @Test
    void aCheckedExceptionRollsATransactionalListenerBack() {
        JdbcClient jdbc = nodes.database().jdbc();
        jdbc.sql("create table effect (run int)").update();
        nodes.node().withBean(FailsOnce.class).run(node -> {
            outbox(node).send("q", "a");
            awaitDrained(node);
            assertThat(jdbc.sql("select run from effect").query(Integer.class).list())
                    .containsExactly(2);
        });
    }

    @Test
    void aTimeoutFailsTheAttempt() {
        nodes.node(Recorder.runningUntilStopped(), "timeout=200ms", "retry.max-attempts=2")
                .run(node -> {
                    outbox(node).send("q", "a");
                    assertThat(awaitLetter(node).attempts()).isEqualTo(2);
                });
    }

    @Test
    void anAtMostOnceMessageIsNotRetried() {
        nodes.node().withBean(Typed.class).run(node -> {
            outbox(node).send("q", new Charge(-1));
            assertThat(awaitLetter(node).attempts()).isEqualTo(1);
            assertThat(node.getBean(Typed.class).seen).containsExactly(-1);
        });
    }

    @Test
    void anUndecodableMessageFailsAlone() {
        nodes.node().withBean(Typed.class).run(node -> {
            outbox(node).queue("q").sendAll(List.of(new Charge(1), new Other.Charge("many"), new Charge(2)));
            assertThat(awaitLetter(node).reason()).isEqualTo(DeadLetter.Reason.UNDECODABLE);
            awaitDrained(node);
            assertThat(node.getBean(Typed.class).seen).containsExactlyInAnyOrder(1, 2);
        });
    }

    @Test
    void anUnknownTypeWaitsWithNoAttemptSpent() {
        nodes.node("retry.max-attempts=1").withBean(Typed.class).run(node -> {
            long id = outbox(node).send("q", new Refund(1)).id();
            await().until(() -> stats(node).scheduled() == 1);
            assertThat(admin(node).find(id).orElseThrow().attempts()).isZero();
            assertThat(node.getBean(Typed.class).seen).isEmpty();
        });
    }

    @Test
    void aDeadLetterHoldsItsKeyUntilItIsDiscarded() {
        var listener = new Recorder((payload, delivery) -> {
            if (payload.equals("bad")) {
                throw new DeadLetterException("refused");
            }
        });
        nodes.node(listener).run(node -> {
            outbox(node).queue("q").orderingKey("k").sendAll(List.of("bad", "next"));
            DeadLetter letter = awaitLetter(node);
            outbox(node).queue("q").orderingKey("other").send("free");
            listener.awaitSeen(2);
            assertThat(listener.seen).containsExactly("bad", "free");
            assertThat(stats(node).blocked()).isEqualTo(1);

            admin(node).discard(letter.id());
            listener.awaitSeen(3);
            assertThat(listener.seen).containsExactly("bad", "free", "next");
        });
    }

    private static DeadLetter awaitLetter(ApplicationContext node) {
        return await().until(() -> admin(node).deadLetters("q", 10), letters -> letters.size() == 1)
                .get(0);
    }

    @AtMostOnce
    record Charge(int cents) {}

    record Refund(int cents) {}

    interface Other {
        record Charge(String cents) {}
    }

    static class Typed {
        final List<Integer> seen = new CopyOnWriteArrayList<>();

        @QueueListener("q")
        void on(Charge charge) {
            seen.add(charge.cents());
            if (charge.cents() < 0) {
                throw new IllegalStateException("declined");
            }
        }
    }

    static class FailsOnce {
        private final AtomicInteger runs = new AtomicInteger();
        private final JdbcClient jdbc;

        FailsOnce(DataSource dataSource) {
            this.jdbc = JdbcClient.create(dataSource);
        }

        @Transactional
        @QueueListener("q")
        public void on(String payload) throws IOException {
            int run = runs.incrementAndGet();
            jdbc.sql("insert into effect values (?)").param(run).update();
            if (run == 1) {
                throw new IOException("checked");
            }
        }
    }
}
