package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Flow.awaitNothingLeft;
import static dev.txqueue.conformance.fixture.Flow.awaitSuspended;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CallResult;
import dev.txqueue.CancelResult;
import dev.txqueue.Lease;
import dev.txqueue.LeaseOutcome;
import dev.txqueue.MessageFilter;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Guarantee 16: calls and fan-in. */
@OnEveryDatabase
class WorkflowCallTest {

    private static final Duration HOUR = Duration.ofHours(1);

    /** Acks in the application's transaction, from one snapshot. */
    static class Packer {
        @QueueListener("packing")
        @Transactional(isolation = Isolation.REPEATABLE_READ)
        Integer pack(Integer line) {
            return -line;
        }
    }

    private static List<Long> awaitCalls(Cluster cluster, int count) {
        return await().until(
                        () -> cluster.longs("SELECT message_id FROM ${t}workflow_call ORDER BY message_id"),
                        ids -> ids.size() == count);
    }

    @Test
    void callsAreSentOnceAndTheirResultsComeInOrder(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(cluster.application().beans(flow, Packer.class));
        List<Integer> lines = IntStream.range(0, 600).boxed().toList();
        flow.method = (payload, it) -> {
            if (payload.equals("inner")) {
                return it.call("shout", node.queue("callee"), payload, String.class);
            }
            List<CallResult<Integer>> packed = it.callAll("pack", node.queue("packing"), lines, Integer.class);
            return List.of(
                    it.call("inner", node.queue("flow"), "inner", String.class),
                    it.callAll("none", node.queue("packing"), List.of(), Integer.class),
                    packed);
        };
        node.outbox().send("flow", "outer");

        awaitNothingLeft(cluster);
        assertThat(flow.results)
                .containsExactly(
                        "INNER",
                        List.of(
                                "INNER",
                                List.of(),
                                lines.stream()
                                        .map(line -> new CallResult<>(-line, null))
                                        .toList()));
        await().untilAsserted(() -> assertThat(node.sent("packing")).isEqualTo(600));
        assertThat(flow.runs).hasValue(5);
    }

    @Test
    void everyWayOfEndingCountsAndNoneWaitsForTheWorkflowsRow(Cluster cluster) throws SQLException {
        var flow = new Flow(null);
        Node node = cluster.start(flow, "retry.max-attempts=1");
        flow.method = (payload, it) ->
                it.callAll("all", node.queue("manual"), List.of("1", "2", "3", "4", "5"), String.class);
        long id = node.outbox().send("flow", "x").id();
        List<Long> calls = awaitCalls(cluster, 5);
        awaitSuspended(node, 1);

        cluster.whileLocked(id, () -> {
            List<Lease> leases = node.bean(QueueReceiver.class).receive("manual", 2, HOUR);
            leases.get(0).ack();
            leases.get(1).nack("torn");
            node.admin().cancel(calls.get(2));
            cluster.update("UPDATE ${t}message SET expires_at = 1 WHERE id = ?", calls.get(3));
            await().until(() -> node.handled("manual", "expired") == 1);
            return node.admin().purge("manual");
        });

        assertThat(flow.awaitResult())
                .isEqualTo(Stream.of(
                                null,
                                "it became a dead letter: torn",
                                "it was cancelled",
                                "its ttl passed",
                                "it was cancelled")
                        .map(error -> new CallResult<>(null, error))
                        .toList());
    }

    @Test
    void aCallsEndCommitsWithItsRecordOrNotAtAll(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        flow.method = (payload, it) -> it.call("c", node.queue("manual").dedupKey("call"), "x", String.class);
        node.outbox().send("flow", "x");
        awaitSuspended(node, 1);

        node.transaction().executeWithoutResult(open -> {
            assertThat(node.outbox().cancel("manual", "call")).isEqualTo(CancelResult.CANCELLED);
            open.setRollbackOnly();
        });
        awaitSteady().until(() -> flow.runs.get() == 1);
        node.transaction().executeWithoutResult(open -> node.outbox().cancel("manual", "call"));

        assertThat(node.awaitLetter("flow").lastError()).contains("'c' failed: it was cancelled");
    }

    @Test
    void aRedriveSendsAFailedCallAgainEvenWithItsDedupKey(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow, "retry.max-attempts=1");
        flow.method = (payload, it) -> it.call("label", node.queue("callee").dedupKey("k"), payload, String.class);
        flow.callee = payload -> {
            throw new IllegalStateException("no paper");
        };
        long id = node.outbox().send("flow", "x").id();
        assertThat(node.awaitLetter("flow").lastError())
                .contains("'label' failed: it became a dead letter", "no paper");

        flow.callee = String::toUpperCase;
        node.admin().redrive(id);
        assertThat(flow.awaitResult()).isEqualTo("X");

        node.outbox().send("flow", "another with the same key");
        assertThat(node.awaitLetter("flow").lastError()).contains("its dedup key is taken");
    }

    /** The ways in which a workflow ends before its calls. */
    enum End {
        CANCEL,
        CANCEL_FROM_A_SNAPSHOT,
        EXPIRY,
        PURGE,
        DISCARD,
        DEPLOY
    }

    @ParameterizedTest
    @EnumSource
    void aWorkflowsEndCancelsItsCallsAndTheirs(End end, Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        flow.method = (payload, it) -> it.callAll(
                "all", node.queue(payload.equals("outer") ? "flow" : "unserved"), List.of("a", "b"), String.class);
        long id = node.queue("flow").dedupKey("k").send("outer").id();
        awaitSuspended(node, 3);

        switch (end) {
            case CANCEL -> node.admin().cancel(id);
            case CANCEL_FROM_A_SNAPSHOT ->
                node.transaction(Isolation.REPEATABLE_READ)
                        .executeWithoutResult(open -> node.outbox().cancel("flow", "k"));
            case EXPIRY -> cluster.update("UPDATE ${t}message SET expires_at = 1 WHERE id = ?", id);
            case PURGE ->
                node.admin().purgeMatching(MessageFilter.inQueue("flow").withKey("k"));
            case DISCARD -> {
                flow.method = (payload, it) -> Integer.parseInt(payload);
                node.admin().runNow(id);
                node.awaitLetter("flow");
                assertThat(node.stats("unserved").ready()).isEqualTo(4);
                node.admin().discard(id);
            }
            case DEPLOY -> {
                flow.method = (payload, it) -> "no calls any more";
                node.admin().runNow(id);
            }
        }

        awaitNothingLeft(cluster);
        await().untilAsserted(
                        () -> assertThat(node.handled("unserved", "cancelled")).isEqualTo(4));
    }

    @Test
    void aCancelWaitsForNoCallAndStillReachesOneThatIsLockedOrRunning(Cluster cluster) throws SQLException {
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        flow.method =
                (payload, it) -> it.callAll("all", node.queue("manual"), List.of("running", "locked"), String.class);
        long id = node.outbox().send("flow", "x").id();
        List<Long> calls = awaitCalls(cluster, 2);
        awaitSuspended(node, 1);
        Lease running =
                node.bean(QueueReceiver.class).receive("manual", 1, HOUR).get(0);

        assertThat(cluster.whileLocked(calls.get(1), () -> node.admin().cancel(id)))
                .isEqualTo(CancelResult.CANCELLED);

        assertThat(running.extend(HOUR)).isFalse();
        running.nack("stopped");
        awaitNothingLeft(cluster);
    }

    @Test
    void aCancelReachesACallThatIsSettledTogetherWithItsWorkflow(Cluster cluster) {
        var flow = new Flow(null);
        Node worker = cluster.start(flow);
        flow.method = (payload, it) -> it.call("c", worker.queue("manual"), "x", String.class);
        long id = worker.outbox().send("flow", "x").id();
        awaitSuspended(worker, 1);
        worker.close();
        Node node = cluster.start();
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        node.admin().runNow(id);
        Lease workflow = receiver.receive("flow", 1, HOUR).get(0);
        Lease call = receiver.receive("manual", 1, HOUR).get(0);
        node.admin().cancel(id);

        receiver.settle(List.of(
                LeaseOutcome.nack(call.receipt(), "later", HOUR), LeaseOutcome.nack(workflow.receipt(), "stopped")));

        assertThat(cluster.rows("message")).isZero();
    }

    @Test
    void manyCallsAreCancelledOverSeveralTransactions(Cluster cluster) {
        var flow = new Flow(null);
        Node worker = cluster.start(flow);
        flow.method = (payload, it) ->
                it.callAll("all", worker.queue("manual"), Collections.nCopies(2100, "x"), String.class);
        worker.queue("flow").dedupKey("k").send("x");
        awaitSuspended(worker, 1);
        // These stay open once they are cancelled, and must not hide the others.
        QueueReceiver receiver = worker.bean(QueueReceiver.class);
        assertThat(receiver.receive("manual", 1000, HOUR)).hasSize(1000);

        worker.transaction(Isolation.READ_COMMITTED).executeWithoutResult(open -> {
            worker.outbox().cancel("flow", "k");
            assertThat(JdbcClient.create(worker.bean(DataSource.class))
                            .sql(cluster.inTables("SELECT count(*) FROM ${t}message"))
                            .query(Long.class)
                            .single())
                    .isGreaterThan(1000);
        });

        await().until(() -> cluster.rows("message") == 1000);
        assertThat(cluster.longs("SELECT id FROM ${t}message WHERE NOT cancelled"))
                .isEmpty();
    }

    @Test
    void largeResultsComeBackWholeAmongSmallOnes(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        List<String> sizes =
                List.of("1", "2000", "3000000", "2", "3000001", "3000002", "3000003", "3000004", "3000005", "3");
        flow.callee = size -> "x".repeat(Integer.parseInt(size));
        flow.method = (payload, it) -> Stream.concat(
                        sizes.stream()
                                .map(size -> it.step("s", String.class, () -> flow.callee.apply(size)))
                                .toList()
                                .stream(),
                        it.callAll("all", node.queue("callee"), sizes, String.class).stream()
                                .map(CallResult::value))
                .map(result -> String.valueOf(result.length()))
                .toList();
        node.outbox().send("flow", "x");

        assertThat(flow.awaitResult())
                .isEqualTo(Stream.concat(sizes.stream(), sizes.stream()).toList());
    }
}
