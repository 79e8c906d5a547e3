package dev.txqueue.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.QueueListener;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Effects;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Transactional;

/** A row's xmin names the transaction that wrote it. A savepoint or an exception block, which can stall replicas, has its own. */
class WorkflowCommitsTest {

    @AutoClose
    private final Cluster cluster = Variant.POSTGRESQL.cluster();

    static class Callee {
        @Autowired
        Effects effects;

        @QueueListener("writer")
        @Transactional
        public void write(String name) {
            effects.write("flow", name);
        }
    }

    @Test
    void eachRecordSharesOneTransactionWithWhatItRecordsAndUsesNoSavepoint() {
        var flow = new Flow(null);
        Node node = cluster.start(cluster.application().beans(flow, Callee.class));
        flow.method = (payload, it) -> {
            it.transactionalStep("step", () -> node.effects().write("flow", "by the step"));
            it.call("answered", node.queue("writer"), "by the call");
            return it.callAll("open", node.queue("unserved"), List.of("a", "b"), String.class);
        };
        node.outbox().send("flow", "x");
        Flow.awaitSuspended(node, 2);

        assertThat(writers("${t}workflow_record WHERE name = 'step'"))
                .hasSize(1)
                .isEqualTo(writers("effect WHERE name = 'by the step'"));
        assertThat(writers("${t}workflow_call WHERE ended"))
                .hasSize(1)
                .isEqualTo(writers("effect WHERE name = 'by the call'"));
        assertThat(writers("${t}workflow_record WHERE name = 'open'"))
                .hasSize(1)
                .isEqualTo(writers("${t}message WHERE queue = 'unserved'"))
                .isEqualTo(writers("${t}workflow_call WHERE NOT ended"));
    }

    private List<Long> writers(String rows) {
        return cluster.longs("SELECT DISTINCT xmin::text::bigint FROM " + rows);
    }
}
