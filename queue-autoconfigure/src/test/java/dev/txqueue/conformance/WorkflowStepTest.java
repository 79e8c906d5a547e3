package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Flow.awaitNothingLeft;
import static dev.txqueue.conformance.fixture.Flow.awaitSuspended;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Destination;
import dev.txqueue.MessageType;
import dev.txqueue.StepFailedException;
import dev.txqueue.Workflow;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.util.Assert;

/** Guarantee 16: steps and their records. */
@OnEveryDatabase
class WorkflowStepTest {

    record Payment(String reference) {}

    @MessageType(value = "Settlement", aliases = "Payment")
    record Renamed(String reference) {}

    private final List<String> ran = new CopyOnWriteArrayList<>();

    private String note(String step) {
        ran.add(step);
        return step;
    }

    @Test
    void aRecordedStepNeverRunsAgainAndRecordsEndWithTheWorkflow(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            List<Object> seen = new ArrayList<>();
            seen.add(it.step("charge", Payment.class, () -> new Payment(note("charge"))));
            seen.add(it.step("nothing", String.class, () -> null));
            for (int i = 0; i < 40; i++) {
                seen.add(it.step("loop", int.class, () -> note("loop").length() + ran.size()));
                if (i % 13 == 0) {
                    it.sleep("pause", Duration.ofMillis(1));
                }
            }
            return seen;
        });
        cluster.start(flow).outbox().send("flow", "x");

        List<Object> expected = new ArrayList<>(Arrays.asList(new Payment("charge"), null));
        IntStream.range(6, 46).forEach(expected::add);
        assertThat(flow.awaitResult()).isEqualTo(expected);
        assertThat(ran).hasSize(41);
        assertThat(flow.runs).hasValue(5);
        awaitNothingLeft(cluster);
    }

    @Test
    void manyWorkflowsOnTwoNodesRunEachStepOnce(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            String first = it.step("first", String.class, () -> note(payload + "a"));
            it.sleep("pause", Duration.ZERO);
            return first + it.step("second", String.class, () -> note(payload + "b"));
        });
        cluster.start(flow);
        List<String> payloads =
                IntStream.range(0, 200).mapToObj(String::valueOf).toList();
        cluster.start(flow).queue("flow").sendAll(payloads);

        awaitNothingLeft(cluster);
        assertThat(ran).hasSize(400).doesNotHaveDuplicates();
        assertThat(flow.results)
                .containsExactlyInAnyOrderElementsOf(
                        payloads.stream().map(it -> it + "a" + it + "b").toList());
    }

    @Test
    void eachStepHasAttemptsOfItsOwnAndTheMethodSeesNone(Cluster cluster) {
        var flow = new Flow(null);
        flow.method = (payload, it) -> {
            for (String name : List.of("a", "b")) {
                try {
                    Workflow.Action work = () -> {
                        if (!note(name + flow.delivery.attempt()).endsWith("3")) {
                            throw new IOException("not yet");
                        }
                    };
                    it.step(name, work);
                    it.transactionalStep(name + " in a transaction", work);
                } catch (Exception e) {
                    note("saw " + e);
                }
            }
            return "done";
        };
        cluster.start(flow, "retry.max-attempts=3").outbox().send("flow", "x");

        flow.awaitResult();
        assertThat(ran).containsExactly("a1", "a2", "a3", "a1", "a2", "a3", "b1", "b2", "b3", "b1", "b2", "b3");
    }

    @Test
    void aStepThatGivesUpFailsTheSameWayOnEachRun(Cluster cluster) {
        List<String> failures = new CopyOnWriteArrayList<>();
        var flow = new Flow((payload, it) -> {
            failures.add(catchFailure(() -> it.step("charge", () -> {
                throw new IllegalStateException(note("declined"));
            })));
            failures.add(catchFailure(() -> it.step("parse", () -> Integer.parseInt(note("x")))));
            it.sleep("pause", Duration.ZERO);
            return "compensated";
        });
        cluster.start(flow, "retry.max-attempts=2").outbox().send("flow", "x");

        assertThat(flow.awaitResult()).isEqualTo("compensated");
        assertThat(ran).containsExactly("declined", "declined", "x");
        assertThat(failures).hasSize(4).startsWith("charge: java.lang.IllegalStateException: declined");
        assertThat(failures.subList(2, 4)).isEqualTo(failures.subList(0, 2));
    }

    private static String catchFailure(Runnable step) {
        try {
            step.run();
            return "none";
        } catch (StepFailedException e) {
            return e.step() + ": " + e.error();
        }
    }

    @Test
    void aRedriveTriesOnlyTheLastFailureAgain(Cluster cluster) {
        var broken = new AtomicBoolean(true);
        var flow = new Flow((payload, it) -> {
            String charge = catchFailure(() -> it.step("charge", () -> {
                throw new DeadLetterException(note("charge"));
            }));
            it.step("release", () -> Assert.state(note("release") != null && !broken.get(), "broken"));
            return charge;
        });
        Node node = cluster.start(flow, "retry.max-attempts=2");
        long id = node.outbox().send("flow", "x").id();

        DeadLetter letter = node.awaitLetter("flow");
        assertThat(letter.reason()).isEqualTo(DeadLetter.Reason.STEP_FAILED);
        assertThat(letter.lastError()).contains("'release' failed", "broken");
        broken.set(false);
        node.admin().redrive(id);

        assertThat(flow.awaitResult()).asString().startsWith("charge: ");
        assertThat(ran).containsExactly("charge", "release", "release", "release");
    }

    @Test
    void aTransactionalStepCommitsItsWritesAndSendsWithItsRecordOrNotAtAll(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow);
        flow.method = (payload, it) -> {
            it.transactionalStep("reserve", () -> {
                note("reserve");
                node.effects().write("flow", "try " + ran.size());
                node.outbox().send("elsewhere", "try " + ran.size());
                if (ran.size() == 1) {
                    throw new IOException("checked");
                } else if (ran.size() == 2) {
                    node.transaction().executeWithoutResult(TransactionStatus::setRollbackOnly);
                }
            });
            it.sleep("pause", Duration.ZERO);
            return "done";
        };
        node.outbox().send("flow", "x");

        flow.awaitResult();
        assertThat(node.effects().of("flow")).containsExactly("try 3");
        assertThat(node.stats("elsewhere").ready()).isOne();
    }

    @Test
    void transactionalStepsLeaveHalfOfThePool(Cluster cluster) {
        var open = new AtomicInteger();
        var gate = new CountDownLatch(1);
        var flow = new Flow((payload, it) -> it.transactionalStep(
                "hold", Boolean.class, () -> open.incrementAndGet() > 0 && gate.await(1, TimeUnit.MINUTES)));
        cluster.start(flow, "concurrency=4").queue("flow").sendAll(List.of("a", "b", "c", "d"));

        awaitSteady().until(() -> flow.runs.get() == 4 && open.get() == 2);
        gate.countDown();
        await().until(() -> flow.results.size() == 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHolderThatHasLostItsLeaseRecordsNothing(boolean transactional, Cluster cluster) {
        var gate = new CountDownLatch(1);
        var staleRunEnded = new CountDownLatch(1);
        var flow = new Flow(null);
        Node node = cluster.start(flow, "lease-duration=1h");
        flow.method = (payload, it) -> {
            boolean stale = flow.runs.get() == 1;
            Callable<String> work = () -> {
                String by = note(stale ? "stale" : "holder");
                if (transactional) {
                    node.effects().write("flow", by);
                }
                (stale ? gate : staleRunEnded).await();
                return by;
            };
            try {
                String by = transactional
                        ? it.transactionalStep("s", String.class, work)
                        : it.step("s", String.class, work);
                it.sleep("pause", Duration.ZERO);
                return by;
            } finally {
                staleRunEnded.countDown();
            }
        };
        node.outbox().send("flow", "x");
        await().until(() -> ran.size() == 1);
        cluster.update("UPDATE ${t}lease SET expires_at = 1");
        await().until(() -> ran.size() == 2);
        gate.countDown();

        assertThat(flow.awaitResult()).isEqualTo("holder");
        assertThat(node.effects().of("flow")).isEqualTo(transactional ? List.of("holder") : List.of());
    }

    @Test
    void aDeployMayAddRemoveAndReorderSteps(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            it.step("a", String.class, () -> note("a"));
            it.step("removed", () -> note("removed"));
            it.step("b", Payment.class, () -> new Payment(note("b")));
            return it.awaitSignal("go", String.class);
        });
        Node node = cluster.start(flow);
        long id = node.queue("flow").dedupKey("k").send("x").id();
        awaitSuspended(node, 1);

        flow.method = (payload, it) ->
                it.step("b", Renamed.class, () -> new Renamed("again")).reference()
                        + it.step("added", String.class, () -> note("+"))
                        + it.step("a", String.class, () -> "again")
                        + it.awaitSignal("go", String.class);
        node.admin().runNow(id);
        awaitSuspended(node, 2);
        node.outbox().signal("flow", "k", "go", "!");

        assertThat(flow.awaitResult()).isEqualTo("b+a!");
        assertThat(ran).containsExactly("a", "removed", "b", "+");
    }

    @Test
    void aRecordOfAnotherKindOrTypeMakesADeadLetterThatSaysSo(Cluster cluster) {
        Flow.Method original = (payload, it) ->
                it.step("a", Payment.class, () -> new Payment("p")).reference() + it.awaitSignal("go", String.class);
        var flow = new Flow(original);
        Node node = cluster.start(flow);
        long id = node.queue("flow").dedupKey("k").send("x").id();
        awaitSuspended(node, 1);

        flow.method = (payload, it) -> catchThrowable(() -> it.step("a", Long.class, () -> 1L));
        node.admin().runNow(id);
        DeadLetter letter = node.awaitLetter("flow");
        assertThat(letter.reason()).isEqualTo(DeadLetter.Reason.RECORD_MISMATCH);
        assertThat(letter.lastError())
                .contains("'a' was recorded as a step of the type Payment", "a step of the type Long");

        flow.method = (payload, it) -> it.awaitSignal("a", Payment.class);
        node.admin().redrive(id);
        assertThat(node.awaitLetter("flow").lastError()).contains("asks for a signal of the type Payment");

        flow.results.clear();
        flow.method = original;
        assertThat(node.outbox().signal("flow", "k", "go", "!")).isTrue();
        node.admin().redrive(id);
        assertThat(flow.awaitResult()).isEqualTo("p!");
    }

    @Test
    void whatCannotWorkIsADeadLetterAtOnceThatNamesTheCause(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(cluster.application().beans(flow).settings("txqueue.max-payload-size=1KB"));
        Destination callee = node.queue("callee");
        Map<String, Consumer<Workflow>> misuses = Map.of(
                "over the limit of 1024", it -> it.step("big", String.class, () -> note("x".repeat(2000))),
                "limit of 100,000", it -> it.callAll("many", callee, Collections.nCopies(100_001, "x"), String.class),
                "The payload is", it -> it.callAll("big", callee, List.of("x", "x".repeat(2000)), String.class),
                "call and topic conflict", it -> it.call("c", node.outbox().topic("t"), "x"),
                "call and debounce conflict", it -> it.call("c", callee.debounce("k", Duration.ZERO), "x"),
                "callAll and dedupKey conflict",
                        it -> it.callAll("c", callee.dedupKey("k"), List.of("x"), String.class),
                "inside the step 'outer'", it -> it.step("outer", () -> it.sleep("inner", Duration.ZERO)),
                "on another thread",
                        it -> inBackground(() -> it.step("s", String.class, () -> "x"))
                                .join(),
                "must not be null or empty", it -> it.sleep("", Duration.ZERO),
                "between zero and 100 years", it -> it.sleep("s", Duration.ofSeconds(-1)));
        flow.method = (payload, it) -> {
            misuses.get(payload).accept(it);
            return "not refused";
        };
        misuses.keySet()
                .forEach(cause -> node.queue("flow").header("cause", cause).send(cause));

        assertThat(await().until(() -> node.admin().deadLetters("flow", 20), it -> it.size() == misuses.size()))
                .allSatisfy(letter ->
                        assertThat(letter.lastError()).contains(letter.headers().get("cause")));
        assertThat(flow.runs).hasValue(misuses.size());
        assertThat(ran).hasSize(1);
        assertThat(node.sent("callee")).isZero();
    }

    @Test
    void theRecordOverTheLimitIsRefusedBeforeItsStepRuns(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            it.awaitSignal("go", String.class);
            it.step("last", () -> note("last"));
            it.step("too many", () -> note("too many"));
            return "not refused";
        });
        Node node = cluster.start(flow);
        long id = node.queue("flow").dedupKey("k").send("x").id();
        awaitSuspended(node, 1);
        String digit = "(SELECT 0 AS d"
                + IntStream.range(1, 10).mapToObj(d -> " UNION ALL SELECT " + d).collect(Collectors.joining()) + ")";
        cluster.update("""
                INSERT INTO ${t}workflow_record (workflow_id, lease_token, began_at, recorded_at, due_at, first_call, last_call, calls, ordinal, occurrence, name, kind, state)
                SELECT %d, 1, 1, 1, 0, 0, 0, 0, n, n, 'earlier', 'STEP', 'DONE'
                FROM (SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS n FROM %2$s a, %2$s b, %2$s c, %2$s e) numbers WHERE n > 0""".formatted(id, digit));
        node.outbox().signal("flow", "k", "go", "!");
        node.admin().runNow(id);

        assertThat(node.awaitLetter("flow").lastError()).contains("'too many' is over the limit of 10,000 records");
        assertThat(ran).containsExactly("last");
    }

    @Test
    void aNodeDoesNotTrustRecordsThatTheDatabaseHasLost(Cluster cluster) {
        var flow = new Flow((payload, it) -> {
            IntStream.range(0, 40).forEach(i -> it.step("loop", () -> note("loop " + i)));
            return it.awaitSignal("go", String.class);
        });
        Node node = cluster.start(flow);
        long id = node.queue("flow").dedupKey("k").send("x").id();
        awaitSuspended(node, 1);

        cluster.update("DELETE FROM ${t}workflow_record WHERE ordinal >= 38");
        node.admin().runNow(id);

        awaitSuspended(node, 2);
        assertThat(ran).hasSize(42).endsWith("loop 38", "loop 39");
    }

    @Test
    void aCancelStopsARunningWorkflowBeforeItsNextStep(Cluster cluster) {
        var flow = new Flow(null);
        Node node = cluster.start(flow, "lease-duration=1h");
        flow.method = (payload, it) -> {
            it.step("first", () -> note(node.admin().cancel(flow.delivery.id()).name()));
            it.step("second", () -> note("second"));
            return "done";
        };
        node.outbox().send("flow", "x");

        await().until(() -> node.handled("flow", "cancelled") == 1);
        assertThat(ran).containsExactly("ALREADY_RUNNING");
        awaitNothingLeft(cluster);
    }

    @Test
    void aRedriveKeepsAFailureThatTheMethodHasCaught(Cluster cluster) {
        var broken = new AtomicBoolean(true);
        var flow = new Flow((payload, it) -> {
            String charge = catchFailure(() -> it.step("charge", () -> {
                throw new DeadLetterException(note("charge"));
            }));
            Assert.state(!broken.get(), "between steps");
            return charge;
        });
        Node node = cluster.start(flow, "retry.max-attempts=1");
        long id = node.outbox().send("flow", "x").id();
        node.awaitLetter("flow");

        broken.set(false);
        node.admin().redrive(id);

        assertThat(flow.awaitResult()).asString().startsWith("charge: ");
        assertThat(ran).containsExactly("charge");
    }

    @Test
    void aRecordThatTheDatabaseRefusesSpendsAttempts(Cluster cluster) {
        var flow = new Flow((payload, it) -> it.step("refused", String.class, () -> note("secret")));
        Node node = cluster.start(flow, "retry.max-attempts=2");
        cluster.update("ALTER TABLE ${t}workflow_record ADD CONSTRAINT refusal CHECK (name <> 'refused')");
        try {
            node.outbox().send("flow", "x");

            assertThat(node.awaitLetter("flow").lastError())
                    .containsPattern("The database refuses.*(SQLSTATE 23|error code 3819)")
                    .doesNotContain("secret", HexFormat.of().formatHex("secret".getBytes(StandardCharsets.UTF_8)));
            assertThat(ran).hasSize(2);
        } finally {
            cluster.update("ALTER TABLE ${t}workflow_record DROP CONSTRAINT refusal");
        }
    }

    @Test
    void aCommitWhoseAnswerIsLostCostsNoAttempt(Cluster cluster) {
        var flow = new Flow((payload, it) -> it.transactionalStep("s", String.class, () -> note("s")));
        Node node = cluster.start(cluster.application().beans(flow, LosingAnswers.class));
        node.outbox().send("flow", "x");

        assertThat(flow.awaitResult()).isEqualTo("s");
        assertThat(flow.delivery.attempt()).isOne();
        assertThat(ran).hasSize(1);
    }

    /** Commits, and then fails as a broken connection would. */
    @SuppressWarnings("serial")
    static class LosingAnswers extends JdbcTransactionManager {

        LosingAnswers(DataSource dataSource) {
            super(dataSource);
        }

        @Override
        protected void doCommit(DefaultTransactionStatus status) {
            super.doCommit(status);
            throw new TransactionSystemException("The connection broke");
        }
    }
}
