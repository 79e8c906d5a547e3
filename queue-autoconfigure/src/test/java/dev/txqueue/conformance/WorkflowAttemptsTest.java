package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Attempt;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

@OnEveryDatabase
class WorkflowAttemptsTest {

    static class Failing {
        @QueueListener("q")
        void run(String order, Workflow flow, Delivery delivery) {
            Assert.state(
                    delivery.attempt() > 1
                            || flow.awaitSignal("go", String.class).equals("sound"),
                    "Between steps");
            flow.step("charge", () -> {
                throw new IllegalStateException("Declined");
            });
        }
    }

    @Test
    void aFailedAttemptNamesItsStepIfItHadOne(Cluster cluster) {
        Node node = cluster.start(new Failing(), "retry.max-attempts=3", "retry.initial-delay=1ms");
        long id = node.queue("q").send("x").id();
        await().until(() -> node.admin().workflow(id).isPresent());

        assertThat(node.admin().signal(id, "go", "unsound")).isTrue();

        assertThat(node.awaitLetter("q").errors()).map(Attempt::step).containsExactly(null, "charge", "charge");
    }
}
