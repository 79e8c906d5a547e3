package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.observation.Outcome;
import dev.txqueue.test.AutoConfigureTxQueue;
import dev.txqueue.test.Delivered;
import dev.txqueue.test.RecordedWorkflow;
import dev.txqueue.test.RecordedWorkflowAssert;
import dev.txqueue.test.TxQueueTester;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Workflows in the kit, under JPA. */
@AutoConfigureTxQueue
@Import(WorkflowContract.Review.class)
abstract class WorkflowContract {

    record Approval(String by) {}

    static class Review {
        final AtomicInteger runs = new AtomicInteger();

        @Autowired
        Outbox outbox;

        @PersistenceContext
        EntityManager entities;

        @QueueListener("review")
        void review(String line, Workflow flow) {
            runs.incrementAndGet();
            flow.transactionalStep("write", () -> entities.persist(new Note(line)));
            flow.sleep("cool-off", Duration.ofMinutes(30));
            if (flow.awaitSignal("approved", Approval.class, Duration.ofDays(3)).isPresent()) {
                flow.call("shout", outbox.queue("shout"), line, String.class);
            }
        }

        @QueueListener("clash")
        void clash(String line, Workflow flow) {
            flow.transactionalStep("first", () -> entities.persist(new Note(line)));
            // The duplicate key shows only at the commit.
            flow.transactionalStep(
                    "second",
                    () -> Stream.of("beside " + line, line).map(Note::new).forEach(entities::persist));
        }

        @QueueListener("fickle")
        void fickle(String line, Workflow flow) {
            flow.step(runs.incrementAndGet() == 1 ? "heads" : "tails", () -> {});
        }

        @QueueListener("shout")
        String shout(String line) {
            return line.toUpperCase(Locale.ROOT);
        }
    }

    @Autowired
    TxQueueTester queues;

    @Autowired
    Outbox outbox;

    @Autowired
    JdbcClient jdbc;

    @Autowired
    Review review;

    @BeforeEach
    void startAfresh() {
        review.runs.set(0);
        jdbc.sql("DELETE FROM note").update();
    }

    private List<String> notes() {
        return jdbc.sql("SELECT line FROM note").query(String.class).list();
    }

    @Test
    void aReviewTimesOutAfterThreeDays() {
        queues.replayEveryStep();
        long id = outbox.queue("review").dedupKey("note-1").send("hello").id();
        queues.drain();
        assertThat(queues.workflow(id)).isWaitingFor("cool-off");

        queues.advance(Duration.ofMinutes(30));
        queues.drain();
        queues.advance(Duration.ofDays(3));
        queues.drain();
        assertThat(queues.workflow(id))
                .isFinished()
                .hasRecords("write", "cool-off", "approved")
                .hasTimedOut("approved");
        assertThat(review.runs).hasValue(6);
        assertThat(notes()).containsExactly("hello");
    }

    @Test
    void aSignalEndsTheWaitWithoutTheClock() {
        outbox.queue("review").dedupKey("note-1").send("hello");
        assertThat(queues.drain()).extracting(Delivered::outcome).containsExactly(Outcome.SUSPENDED);
        queues.advance(Duration.ofHours(1));
        queues.drain();
        RecordedWorkflow waiting = queues.workflow("review", "note-1");

        outbox.signal("review", "note-1", "approved", new Approval("Ada"));
        queues.drain();

        assertThat(queues.workflow("review", "note-1"))
                .isFinished()
                .hasResult("approved", new Approval("Ada"))
                .hasResult("shout", "HELLO");
        Stream.<Consumer<RecordedWorkflowAssert>>of(
                        RecordedWorkflowAssert::isFinished,
                        it -> it.isWaitingFor("cool-off"),
                        it -> it.hasRecords("write"),
                        it -> it.hasResult("approved", new Approval("Ada")),
                        it -> it.hasFailed("write"),
                        it -> it.hasTimedOut("approved"))
                .forEach(untrue -> assertThatThrownBy(() -> untrue.accept(assertThat(waiting)))
                        .hasMessageContaining("SIGNAL approved: WAITING"));
    }

    @Test
    void aWriteThatFailsAtTheCommitFailsItsStep() {
        long id = outbox.send("clash", "a").id();
        for (int attempt = 1; attempt <= 3; attempt++) {
            queues.drain();
            queues.advance(Duration.ofHours(1));
        }

        assertThat(queues.workflow(id)).hasRecords("first", "second").hasFailed("second");
        assertThat(notes()).containsExactly("a");
    }

    @Test
    void replayingAfterEveryStepExposesCodeThatDoesNotRepeat() {
        outbox.send("fickle", "a");
        assertThat(queues.drain()).extracting(Delivered::outcome).containsExactly(Outcome.ACKED);

        review.runs.set(0);
        queues.replayEveryStep();
        outbox.send("fickle", "a");
        assertThat(queues.drain())
                .singleElement()
                .extracting(Delivered::error)
                .asString()
                .contains("asked for 'tails' where the run before asked for 'heads'");
    }
}
