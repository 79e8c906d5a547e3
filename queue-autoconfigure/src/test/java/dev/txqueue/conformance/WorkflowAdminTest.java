package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Lease;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueReceiver;
import dev.txqueue.WorkflowCall;
import dev.txqueue.WorkflowDetails;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.WorkflowRecord.Kind;
import dev.txqueue.WorkflowRecord.State;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class WorkflowAdminTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void showsRecordsTheWaitAndCallsUntilHistoryEnds(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow, "history-retention=1h", "retry.max-attempts=1");
        QueueAdmin admin = node.admin();
        flow.method = (payload, it) -> {
            it.step("größe", String.class, () -> "x".repeat(5000));
            it.awaitSignal("go", String.class, Duration.ZERO);
            it.awaitSignal("go", String.class, HOUR);
            return it.callAll("all", node.queue("manual"), List.of("a", "b", "c"), String.class)
                    .size();
        };
        long id = node.queue("flow").dedupKey("k").send("x").id();
        Flow.awaitSuspended(node, 1);
        node.outbox().signal("flow", "k", "other", "x");

        WorkflowDetails waiting = admin.workflow(id).orElseThrow();
        assertThat(waiting.records())
                .extracting(
                        WorkflowRecord::name, WorkflowRecord::occurrence, WorkflowRecord::kind, WorkflowRecord::state)
                .containsExactly(
                        tuple("größe", 1, Kind.STEP, State.DONE),
                        tuple("go", 1, Kind.SIGNAL, State.TIMED_OUT),
                        tuple("go", 2, Kind.SIGNAL, State.WAITING));
        assertThat(waiting.records().get(0).result()).isEqualTo('"' + "x".repeat(1999) + "…");
        assertThat(waiting.waitingFor()).isEqualTo(waiting.records().get(2));
        assertThat(waiting.waitingFor().deadline())
                .isEqualTo(waiting.waitingFor().beganAt().plus(HOUR))
                .isEqualTo(node.find(id).dueAt());
        assertThat(waiting.signals()).extracting(WorkflowDetails.Signal::name).containsExactly("other");

        node.outbox().signal("flow", "k", "go", "now");
        Flow.awaitSuspended(node, 2);
        List<Lease> calls = node.bean(QueueReceiver.class).receive("manual", 3, HOUR);
        calls.get(0).ack();
        calls.get(2).nack("torn");
        assertThat(admin.workflow(id).orElseThrow().openCalls()).isOne();
        assertThat(admin.workflowCalls(id, 0, 2))
                .extracting(WorkflowCall::id, WorkflowCall::name, WorkflowCall::state)
                .containsExactly(
                        tuple(calls.get(0).id(), "all", State.DONE),
                        tuple(calls.get(1).id(), "all", State.WAITING));
        assertThat(admin.workflowCalls(id, calls.get(1).id(), 2))
                .extracting(WorkflowCall::error)
                .containsExactly("it became a dead letter: torn");
        assertThat(admin.workflow(calls.get(2).id()).orElseThrow().parentId()).isEqualTo(id);

        calls.get(1).ack();
        await().until(() -> node.handled("flow", "acked") == 1);
        WorkflowDetails done = admin.workflow(id).orElseThrow();
        assertThat(done.waitingFor()).isNull();
        assertThat(done.records()).hasSize(4);
        assertThat(done.records().get(2).beganAt())
                .isEqualTo(waiting.waitingFor().beganAt());
        assertThat(admin.workflow(node.outbox().send("manual", "plain").id())).isEmpty();
    }
}
