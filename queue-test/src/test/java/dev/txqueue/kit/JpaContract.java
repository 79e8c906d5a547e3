package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.observation.Outcome;
import dev.txqueue.test.Delivered;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.annotation.Transactional;

/** What the tester does about the test's persistence context. */
@Import(JpaContract.Approvals.class)
abstract class JpaContract extends InTransactionContract {

    static class Approvals {

        @PersistenceContext
        EntityManager entities;

        @QueueListener("approvals")
        @Transactional
        public void approve(String line) {
            entities.find(Note.class, line).approved = true;
            // The duplicate key shows only at the commit.
            entities.persist(new Note(line.equals("clash") ? "good" : line + " seen"));
            if (line.equals("bad")) {
                entities.flush();
                throw new IllegalStateException("Not approved");
            }
        }
    }

    @PersistenceContext
    EntityManager entities;

    @Test
    void listenersSeeUnflushedEntitiesAndOnlyTheirCommitsComeBack() {
        List<String> lines = List.of("bad", "clash", "good");
        lines.forEach(line -> entities.persist(new Note(line)));
        outbox.queue("approvals").sendAll(lines);

        assertThat(tester.drain())
                .extracting(Delivered::outcome)
                .containsExactly(Outcome.RETRIED, Outcome.RETRIED, Outcome.ACKED);

        assertThat(lines)
                .filteredOn(line -> entities.find(Note.class, line).approved)
                .containsExactly("good");
        assertThat(notes()).containsExactly("bad", "clash", "good", "good seen");
        TestTransaction.end();
        assertThat(notes()).isEmpty();
    }
}
