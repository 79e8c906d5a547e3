package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Flow.awaitNothingLeft;
import static dev.txqueue.conformance.fixture.Flow.awaitSuspended;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Destination;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.util.Assert;

/** Guarantee 16: sleeps and signals, and what a workflow holds while it waits. */
@OnEveryDatabase
class WorkflowWaitTest {

    private static final Duration HOUR = Duration.ofHours(1);

    record Approval(int amount) {}

    private static Flow awaitingGo() {
        return new Flow(
                (payload, it) -> payload.startsWith("waits") ? payload + it.awaitSignal("go", String.class) : payload);
    }

    @Test
    void aSleepHoldsNoLeaseAndOutlastsARestartAndAnEarlyWake(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            it.sleep("nap", HOUR);
            return "woke";
        });
        Node first = cluster.start(flow);
        long id = first.outbox().send("flow", "x").id();
        awaitSuspended(first, 1);
        MessageDetails sleeping = first.find(id);
        assertThat(sleeping.state()).isEqualTo(MessageState.SCHEDULED);
        assertThat(sleeping.dueAt()).isAfterOrEqualTo(sleeping.enqueuedAt().plus(HOUR));
        await().until(() -> cluster.rows("lease") == 0);
        first.close();

        Node second = cluster.start(flow);
        second.admin().runNow(id);
        awaitSuspended(second, 1);
        assertThat(second.find(id).dueAt()).isEqualTo(sleeping.dueAt());

        cluster.update("UPDATE ${t}workflow_record SET due_at = 1");
        second.admin().runNow(id);
        assertThat(flow.awaitResult()).isEqualTo("woke");
    }

    @Test
    void signalsAreKeptInOrderWhetherTheyComeBeforeTheStartDuringARunOrInTheWait(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow, "dedup-window=1ms");
        flow.method = (payload, it) -> {
            it.step("own", () -> node.outbox().signal("flow", "k", "go", "during"));
            return Stream.generate(
                            () -> it.awaitSignal("go", String.class, HOUR).orElseThrow())
                    .limit(3)
                    .toList();
        };
        node.transaction().executeWithoutResult(open -> {
            node.queue("flow").dedupKey("k").send("x");
            assertThat(node.outbox().signal("flow", "k", "go", "before")).isTrue();
            node.outbox().signal("flow", "k", "never awaited", "x");
        });
        awaitSuspended(node, 1);
        node.transaction().executeWithoutResult(open -> {
            node.outbox().signal("flow", "k", "go", "rolled back");
            open.setRollbackOnly();
        });
        node.outbox().signal("flow", "k", "go", "in the wait");

        assertThat(flow.awaitResult()).isEqualTo(List.of("before", "during", "in the wait"));
        awaitNothingLeft(cluster);
        assertThat(node.outbox().signal("flow", "k", "go", "too late")).isFalse();
    }

    @Test
    void aSignalThatComesAsTheMethodUnwindsWakesIt(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        flow.method = (payload, it) -> {
            try {
                return it.awaitSignal("go", String.class);
            } finally {
                if (flow.runs.get() == 1) {
                    node.outbox().signal("flow", "k", "go", "just too late");
                    await().until(() -> cluster.longs("SELECT count(*) FROM ${t}nudge WHERE due_at < 1000000 * "
                                            + (Instant.now().getEpochSecond() + 30))
                                    .get(0)
                            == 0);
                }
            }
        };
        node.queue("flow").dedupKey("k").send("x");

        assertThat(flow.awaitResult()).isEqualTo("just too late");
    }

    @Test
    void aSignalIsNotLostWithARunThatTookItAndThenFailed(Cluster cluster) {
        var failed = new AtomicBoolean();
        var flow = new Flow((payload, it) -> {
            Approval approval = it.awaitSignal("go", Approval.class);
            Assert.state(failed.getAndSet(true), "between steps");
            return approval;
        });
        Node node = cluster.start(flow);
        node.queue("flow").dedupKey("k").send("x");
        node.outbox().signal("flow", "k", "go", new Approval(7));

        assertThat(flow.awaitResult()).isEqualTo(new Approval(7));
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void anOpenSignalHoldsNothingUpAndIsErasedIfItCommitsAfterTheEnd(Isolation isolation, Cluster cluster) {
        var flow = awaitingGo();
        Node node = cluster.start(flow);

        node.transaction(isolation).executeWithoutResult(open -> {
            node.outbox().signal("flow", "k", "takes the snapshot", "x");
            inBackground(() -> node.queue("flow").dedupKey("k").send("waits")).join();
            assertThat(node.outbox().signal("flow", "k", "go", " late")).isTrue();
            inBackground(() -> node.outbox().signal("flow", "k", "go", " first"))
                    .join();
            await().until(() -> node.handled("flow", "acked") == 1);
        });

        assertThat(flow.results).containsExactly("waits first");
        awaitNothingLeft(cluster);
    }

    @Test
    void aTimeoutIsFinalAndALateSignalGoesToTheNextWait(Cluster cluster) {
        var flow = new Flow((payload, it) -> List.of(
                it.awaitSignal("go", String.class, Duration.ZERO),
                it.awaitSignal("go", String.class, Duration.ofMillis(20)),
                it.awaitSignal("go", String.class, HOUR)));
        Node node = cluster.start(flow);
        node.queue("flow").dedupKey("k").send("x");
        awaitSuspended(node, 2);
        node.outbox().signal("flow", "k", "go", "late");

        assertThat(flow.awaitResult()).isEqualTo(List.of(Optional.empty(), Optional.empty(), Optional.of("late")));
    }

    @Test
    void anUnreadableSignalFailsItsWaitAndARedriveWaitsForAnother(Cluster cluster) {
        var flow = new Flow((payload, it) -> it.awaitSignal("go", Approval.class));
        Node node = cluster.start(flow);
        long id = node.queue("flow").dedupKey("k").send("x").id();
        node.outbox().signal("flow", "k", "go", Map.of("amount", "secret"));

        assertThat(node.awaitLetter("flow").lastError())
                .contains("cannot be read as a Approval")
                .doesNotContain("secret");
        node.admin().redrive(id);
        node.outbox().signal("flow", "k", "go", new Approval(1));
        assertThat(flow.awaitResult()).isEqualTo(new Approval(1));
    }

    @Test
    void codeThatSwallowsTheWaitCanNeitherEndTheWorkflowNorGoOn(Cluster cluster) {
        var steps = new AtomicInteger();
        var flow = new Flow((payload, it) -> {
            catchThrowable(() -> it.awaitSignal("go", String.class));
            catchThrowable(() -> it.step("after", steps::incrementAndGet));
            if (payload.equals("throws")) {
                throw new DeadLetterException("mine");
            }
            return "returned";
        });
        Node node = cluster.start(flow);
        node.queue("flow").sendAll(List.of("returns", "throws"));

        awaitSuspended(node, 2);
        assertThat(node.stats("flow").scheduled()).isEqualTo(2);
        assertThat(steps).hasValue(0);
    }

    @Test
    void aWaitingWorkflowKeepsItsOrderingKeyAndGivesUpItsPlaceInAGroup(Cluster cluster) {
        var flow = awaitingGo();
        Node node = cluster.start(flow, "group-concurrency=1");
        node.queue("flow").orderingKey("o").dedupKey("ordered").send("waits in order");
        node.queue("flow").orderingKey("o").send("behind it");
        node.queue("flow").group("g").dedupKey("grouped").send("waits in a group");
        awaitSuspended(node, 2);
        node.queue("flow").group("g").send("beside it");
        awaitSteady().until(() -> flow.results.equals(List.of("beside it")));

        node.outbox().signal("flow", "grouped", "go", "!");
        await().until(() -> flow.results.size() == 2);
        node.outbox().signal("flow", "ordered", "go", "!");

        node.awaitDrained("flow");
        assertThat(flow.results).containsExactly("beside it", "waits in a group!", "waits in order!", "behind it");
    }

    @Test
    void aDebouncedWorkflowThatHasBegunIsNeverReplaced(Cluster cluster) {
        var failed = new AtomicBoolean();
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        Destination product = node.queue("flow").debounce("k", Duration.ZERO);
        flow.method = (payload, it) -> {
            if (payload.equals("first")) {
                it.step("send", () -> product.send("replaced"));
                it.step("retried", () -> Assert.state(failed.getAndSet(true), "once"));
                it.call("wait", node.queue("manual"), "x");
            }
            return payload;
        };
        product.send("first");
        awaitSuspended(node, 1);
        product.send("last");
        awaitSteady().until(() -> node.handled("flow", "replaced") == 1 && flow.results.isEmpty());

        node.bean(QueueReceiver.class).receive("manual", 1, HOUR).get(0).ack();

        node.awaitDrained("flow");
        assertThat(flow.results).containsExactly("first", "last");
    }

    @Test
    void theTtlDoesNotCountAWait(Cluster cluster) {
        var flow = new Flow((payload, it) -> it.awaitSignal("go", String.class, HOUR.multipliedBy(10)));
        Node node = cluster.start(flow);
        long id = node.queue("flow").dedupKey("k").ttl(HOUR).send("x").id();
        Callable<Long> minutesLeft = () ->
                cluster.longs("SELECT expires_at - due_at FROM ${t}message").get(0) / 60_000_000;
        awaitSuspended(node, 1);
        await().until(minutesLeft, left -> left > 50 && left <= 60);

        node.admin().runNow(id);
        awaitSuspended(node, 2);
        await().until(minutesLeft, left -> left > 50 && left <= 60);

        node.admin().pause("flow");
        node.outbox().signal("flow", "k", "go", "x");
        await().until(() -> {
            node.bean(QueueReceiver.class).receive("flow", 1, HOUR);
            return node.find(id).state() == MessageState.READY;
        });
        await().until(minutesLeft, left -> left > 50 && left <= 60);
        cluster.update("UPDATE ${t}message SET expires_at = 1");
        awaitNothingLeft(cluster);
    }

    @Test
    void aRequestIsAnsweredAtTheRealEnd(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            it.sleep("nap", Duration.ofMillis(1));
            return "answer";
        });

        assertThat(cluster.start(flow).queue("flow").request("x", String.class, HOUR))
                .succeedsWithin(Patience.PATIENCE)
                .isEqualTo("answer");
    }

    @Test
    void recordsStayWithHistoryAndErasureLeavesNothing(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow, "history-retention=1h");
        flow.method = (payload, it) ->
                it.call("c", node.queue("callee"), "x", String.class) + it.awaitSignal("go", String.class);
        node.queue("flow").dedupKey("unstarted").delay(HOUR).send("x");
        node.queue("flow").dedupKey("waiting").send("x");
        node.queue("flow").dedupKey("done").send("x");
        Stream.of("unstarted", "waiting", "done").forEach(key -> node.outbox().signal("flow", key, "other", "x"));
        node.outbox().signal("flow", "done", "go", "x");
        await().until(() -> node.handled("flow", "acked") == 1
                && cluster.rows("workflow_record") >= 6
                && node.stats("flow").scheduled() == 2);
        assertThat(cluster.longs("SELECT DISTINCT workflow_id FROM ${t}workflow_record"))
                .hasSize(2);

        Stream.of(MessageState.SCHEDULED, MessageState.DONE)
                .forEach(state ->
                        node.admin().purgeMatching(MessageFilter.inQueue("flow").withState(state)));

        assertThat(Stream.of("workflow_record", "workflow_signal", "workflow_call")
                        .map(cluster::rows))
                .containsOnly(0L);
    }

    @Test
    void aSignalThatCommitsAfterAMoveWakesTheWorkflowInItsNewQueue(Cluster cluster) {
        Node first = cluster.start(awaitingGo());
        first.queue("flow").dedupKey("k").send("waits");
        awaitSuspended(first, 1);
        first.close();
        Node operator = cluster.start();
        operator.admin().move(MessageFilter.inQueue("flow"), "unserved");

        operator.transaction().executeWithoutResult(open -> {
            assertThat(operator.outbox().signal("unserved", "k", "go", "!")).isTrue();
            inBackground(() -> {
                        operator.admin().move(MessageFilter.inQueue("unserved"), "flow");
                        // It uses up the move's own nudge, and sees no signal yet.
                        return operator.bean(QueueReceiver.class).receive("flow", 1, HOUR);
                    })
                    .join();
        });
        cluster.update("UPDATE ${t}nudge SET due_at = 1");

        var flow = awaitingGo();
        cluster.start(flow);
        assertThat(flow.awaitResult()).isEqualTo("waits!");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnreadableSignalIsKeptForCodeThatCanReadIt(boolean redrivenTooSoon, Cluster cluster) {
        var flow = new Flow((payload, it) -> it.awaitSignal("go", Approval.class));
        Node node = cluster.start(flow);
        String amount = "many".repeat(1000);
        long id = node.transaction().execute(open -> {
            long sent = node.queue("flow").dedupKey("k").send("x").id();
            node.outbox().signal("flow", "k", "go", Map.of("amount", amount));
            return sent;
        });
        node.awaitLetter("flow");
        if (redrivenTooSoon) {
            node.admin().redrive(id);
            awaitSuspended(node, 1);
        }

        flow.method = (payload, it) -> it.awaitSignal("go", Map.class, Duration.ZERO);
        if (redrivenTooSoon) {
            node.admin().runNow(id);
        } else {
            node.admin().redrive(id);
        }

        assertThat(flow.awaitResult()).isEqualTo(Optional.of(Map.of("amount", amount)));
    }

    @Test
    void aSnapshotSignalsItsOwnSendButNoWorkflowThatHasEndedSince(Cluster cluster) {
        var flow = awaitingGo();
        Node node = cluster.start(flow);
        node.queue("flow").dedupKey("finished").send("waits");
        long cancelled =
                node.queue("flow").dedupKey("cancelled").delay(HOUR).send("x").id();
        awaitSuspended(node, 1);

        node.transaction(Isolation.REPEATABLE_READ).executeWithoutResult(open -> {
            assertThat(node.outbox().signal("flow", "finished", "takes the snapshot", "x"))
                    .isTrue();
            inBackground(() -> node.admin().cancel(cancelled)).join();
            inBackground(() -> node.outbox().signal("flow", "finished", "go", "!"))
                    .join();
            await().until(() -> node.handled("flow", "acked") == 1);
            node.queue("flow").dedupKey("own").send("waits too");

            assertThat(Stream.of("finished", "cancelled", "own"))
                    .filteredOn(key -> node.outbox().signal("flow", key, "go", "?"))
                    .containsExactly("own");
        });

        awaitNothingLeft(cluster);
        assertThat(flow.results).containsExactly("waits!", "waits too?");
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"})
    void aTransactionCannotSignalWhatItHasCancelledUnlessItHasUndoneThat(Isolation isolation, Cluster cluster) {
        var flow = awaitingGo();
        Node worker = cluster.start(flow);
        Stream.of("begun", "spared")
                .forEach(key -> worker.queue("flow").dedupKey(key).send("waits " + key));
        worker.queue("flow").dedupKey("unstarted").delay(HOUR).send("x");
        awaitSuspended(worker, 2);

        worker.transaction(isolation).executeWithoutResult(open -> {
            worker.outbox().cancel("flow", "begun");
            worker.outbox().cancel("flow", "unstarted");
            Object savepoint = open.createSavepoint();
            worker.outbox().cancel("flow", "spared");
            open.rollbackToSavepoint(savepoint);

            assertThat(Stream.of("begun", "unstarted", "spared"))
                    .filteredOn(key -> worker.outbox().signal("flow", key, "go", "!"))
                    .containsExactly("spared");
        });

        awaitNothingLeft(cluster);
        assertThat(flow.results).containsExactly("waits spared!");
    }
}
