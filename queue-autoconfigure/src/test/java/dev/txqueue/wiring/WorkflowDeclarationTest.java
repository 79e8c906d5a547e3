package dev.txqueue.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;

class WorkflowDeclarationTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(InATransaction.class, "takes a Workflow and is @Transactional"),
                arguments(Batch.class, "takes a Workflow and has a batchSize"),
                arguments(ReturnsAStage.class, "takes a Workflow and is asynchronous"),
                arguments(Retried.class, "takes a Workflow and is @Retryable"),
                arguments(OfDeadLetters.class, "which a @DeadLetterListener cannot"),
                arguments(Two.class, "more than one Workflow"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void whatCannotWorkStopsStartUp(Class<?> listener, String problem) {
        assertThatThrownBy(() -> cluster.start(listener)).hasStackTraceContaining(problem);
    }

    @Test
    void anInterceptorCanNeitherEndAWorkflowNorMakeItRepeatAStep() {
        var steps = new AtomicInteger();
        var flow = new Flow((payload, it) -> {
            it.step("once", steps::incrementAndGet);
            it.step("fails", () -> Assert.state(steps.addAndGet(100) > 300, "not yet"));
            return it.awaitSignal("go", String.class);
        });
        DeliveryInterceptor twiceAndSilent = (delivery, invocation) -> {
            for (int i = 0; i < 2; i++) {
                Assertions.catchThrowable(invocation::proceed);
            }
        };
        Node node = cluster.start(cluster.application().beans(flow, twiceAndSilent));
        node.outbox().send("flow", "x");

        Flow.awaitSuspended(node, 1);
        assertThat(steps).hasValue(301);
        assertThat(node.handled("flow", "acked")).isZero();
    }

    @Transactional
    static class InATransaction {
        @QueueListener("q")
        public void on(String payload, Workflow flow) {}
    }

    static class Batch {
        @QueueListener(value = "q", batchSize = 10)
        public void on(List<String> payloads, Workflow flow) {}
    }

    static class ReturnsAStage {
        @QueueListener("q")
        public CompletableFuture<String> on(String payload, Workflow flow) {
            return CompletableFuture.completedFuture(payload);
        }
    }

    static class Retried {
        @QueueListener("q")
        @Retryable
        public void on(String payload, Workflow flow) {}
    }

    static class OfDeadLetters {
        @DeadLetterListener("q")
        public void on(DeadLetter letter, Workflow flow) {}
    }

    static class Two {
        @QueueListener("q")
        public void on(Workflow one, Workflow another) {}
    }
}
