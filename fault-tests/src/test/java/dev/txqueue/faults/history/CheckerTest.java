package dev.txqueue.faults.history;

import static dev.txqueue.faults.history.History.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.faults.history.History.Effect;
import dev.txqueue.faults.history.History.Finish;
import dev.txqueue.faults.history.History.Leftover;
import dev.txqueue.faults.history.History.Outcome;
import dev.txqueue.faults.history.History.Round;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.History.Start;
import dev.txqueue.faults.history.History.StepEffect;
import dev.txqueue.faults.history.History.Tick;
import dev.txqueue.faults.history.Violation.Rule;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import dev.txqueue.faults.node.Order.Ending;
import dev.txqueue.faults.node.Ticks;
import dev.txqueue.faults.node.Workflows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each test builds a lawful history, then changes it so that one rule must fail. */
class CheckerTest {

    private final History history = new History(
            new ArrayList<>(),
            new HashSet<>(),
            new HashMap<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new HashSet<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>());

    @Test
    void aConfirmedMessageMustBeHandled() {
        send(1, 1, Lane.PLAIN, 0, 1);
        succeed(1, Lane.PLAIN, 2, 3);
        assertBroken();

        history.finishes().clear();
        assertBroken(Rule.NO_COMMITTED_MESSAGE_IS_LOST);

        history.ledger().clear();
        assertBroken(Rule.NO_COMMITTED_MESSAGE_IS_LOST);
    }

    @Test
    void theLedgerDecidesASendWhoseReplyWasLost() {
        send(1, 1, Lane.PLAIN, 0, NEVER);
        assertBroken(Rule.NO_COMMITTED_MESSAGE_IS_LOST);

        history.ledger().clear();
        assertBroken();

        succeed(1, Lane.PLAIN, 2, 3);
        assertBroken(Rule.NO_ROLLED_BACK_MESSAGE_IS_DELIVERED);
    }

    @Test
    void aRolledBackMessageMustNotEvenWait() {
        send(1, 1, Lane.PLAIN, 0, NEVER);
        history.ledger().clear();
        assertBroken();

        history.leftovers().add(new Leftover(1, 1, null));
        assertBroken(Rule.NO_ROLLED_BACK_MESSAGE_IS_DELIVERED);
    }

    @Test
    void aTransactionalMessageMayRunTwiceButTakesEffectOnce() {
        send(1, 1, Lane.TRANSACTIONAL, 0, 1);
        run(1, Lane.TRANSACTIONAL, 2, 9);
        succeed(1, Lane.TRANSACTIONAL, 4, 5);
        assertBroken();

        history.effects().add(new Effect(1, 2));
        assertBroken(Rule.EFFECTS_HAPPEN_EXACTLY_ONCE);

        history.effects().clear();
        assertBroken(Rule.EFFECTS_HAPPEN_EXACTLY_ONCE, Rule.NO_COMMITTED_MESSAGE_IS_LOST);
    }

    @Test
    void aDeliveryThatWasTakenOverMustNotCommit() {
        send(1, 1, Lane.TRANSACTIONAL, 0, 1);
        run(1, Lane.TRANSACTIONAL, 2, 5);
        history.starts().add(new Start(1, 4, true));
        history.finishes().add(new Finish(1, "other", Lane.TRANSACTIONAL, 4, 6));
        history.effects().add(new Effect(1, 4));
        assertBroken();

        history.effects().set(0, new Effect(1, 2));
        assertBroken(Rule.ONLY_THE_HOLDER_COMMITS);
    }

    @Test
    void anEffectMustNotCommitWithoutItsAck() {
        send(1, 1, Lane.TRANSACTIONAL, 0, 1);
        succeed(1, Lane.TRANSACTIONAL, 2, 3);
        assertBroken();

        history.leftovers().add(new Leftover(1, 1, null));
        assertBroken(Rule.EFFECTS_HAPPEN_EXACTLY_ONCE, Rule.NOTHING_IS_STRANDED);
    }

    @Test
    void messagesOfOneTransactionRunInOrder() {
        send(1, 2, Lane.ORDERED, 0, 1);
        succeed(1, Lane.ORDERED, 2, 4);
        succeed(2, Lane.ORDERED, 5, 6);
        run(1, Lane.ORDERED, 3, 9);
        assertBroken();

        history.starts().add(new Start(2, 3, false));
        assertBroken(Rule.ORDER_PER_KEY_HOLDS);
    }

    @Test
    void transactionsAreOrderedOnlyIfOneCommittedBeforeTheOtherSent() {
        send(1, 1, Lane.ORDERED, 0, 3);
        send(2, 1, Lane.ORDERED, 2, 4);
        succeed(2, Lane.ORDERED, 5, 6);
        succeed(1, Lane.ORDERED, 7, 8);
        assertBroken();

        history.sends().remove(0);
        send(1, 1, Lane.ORDERED, 0, 1);
        assertBroken(Rule.ORDER_PER_KEY_HOLDS);
    }

    @Test
    void aDeliveryThatRolledBackDoesNotReleaseItsKey() {
        send(1, 2, Lane.ORDERED_TRANSACTIONAL, 0, 1);
        run(1, Lane.ORDERED_TRANSACTIONAL, 2, 3);
        succeed(2, Lane.ORDERED_TRANSACTIONAL, 4, 5);
        succeed(1, Lane.ORDERED_TRANSACTIONAL, 6, 7);
        assertBroken(Rule.ORDER_PER_KEY_HOLDS);

        history.effects().set(1, new Effect(1, 2));
        assertBroken();
    }

    @Test
    void evenUnorderedMessagesOfOneKeyMustNotOverlap() {
        send(1, 1, Lane.ORDERED_TRANSACTIONAL, 0, 3);
        succeed(1, Lane.ORDERED_TRANSACTIONAL, 4, 6);
        assertBroken();

        send(2, 1, Lane.ORDERED_TRANSACTIONAL, 1, 2);
        succeed(2, Lane.ORDERED_TRANSACTIONAL, 5, 7);
        assertBroken(Rule.ORDER_PER_KEY_HOLDS);
    }

    @Test
    void anAtMostOnceMessageMayBeLeftUnknownButNotRestarted() {
        send(1, 1, Lane.AT_MOST_ONCE, 0, 1);
        history.starts().add(new Start(1, 2, false));
        history.leftovers().add(new Leftover(1, 1, Reason.OUTCOME_UNKNOWN));
        assertBroken();

        history.starts().add(new Start(1, 3, false));
        assertBroken(Rule.AT_MOST_ONCE_NEVER_STARTS_TWICE);
    }

    @Test
    void poisonGetsFiveStarts() {
        Order poison = new Order(1, 1, Lane.PLAIN, 0, Behaviour.HALT_THE_JVM, 0, Ending.COMMIT);
        history.sends().add(new Send(poison, "sender", 0, 1));
        history.leftovers().add(new Leftover(1, 1, Reason.CRASHED));
        IntStream.rangeClosed(2, 6).forEach(time -> history.starts().add(new Start(1, time, false)));
        assertBroken();

        history.starts().add(new Start(1, 7, false));
        assertBroken(Rule.POISON_IS_CONTAINED);
    }

    @Test
    void aSoundMessageMustEndNeitherWaitingNorDead() {
        send(1, 1, Lane.PLAIN, 0, 1);
        succeed(1, Lane.PLAIN, 2, 3);
        assertBroken();

        history.leftovers().add(new Leftover(1, 1, null));
        assertBroken(Rule.NOTHING_IS_STRANDED);

        history.leftovers().set(0, new Leftover(1, 1, Reason.CRASHED));
        assertBroken(Rule.NOTHING_IS_STRANDED);
    }

    @Test
    void everyWorkerMustResumeEveryLane() {
        recoverBetween(10, 20);

        history.finishes().set(0, new Finish(100, "worker", Lane.PLAIN, 21, 22));
        assertBroken(Rule.WORK_RESUMES_UNAIDED);
    }

    @Test
    void everySenderMustResume() {
        recoverBetween(10, 20);

        history.sends().replaceAll(send -> new Send(send.order(), send.sender(), send.sentAt(), NEVER));
        assertBroken(Rule.WORK_RESUMES_UNAIDED);
    }

    @Test
    void aMessageMustNotWaitForALaterRoundToFreeIt() {
        recoverBetween(10, 20);

        send(1, 1, Lane.PLAIN, 0, 1);
        succeed(1, Lane.PLAIN, 21, 22);
        assertBroken(Rule.WORK_RESUMES_UNAIDED);
    }

    @Test
    void aNodeMustNotExitUnasked() {
        recoverBetween(10, 20);

        history.mishaps().add("worker exited with 1");
        assertBroken(Rule.WORK_RESUMES_UNAIDED);
    }

    @Test
    void runsOfADebounceKeyMustNotOverlapUnlessOneLostItsLease() {
        send(1, 1, Lane.DEBOUNCED, 0, 1);
        run(1, Lane.DEBOUNCED, 2, 6);
        send(2, 1, Lane.DEBOUNCED, 3, 4);
        succeed(2, Lane.DEBOUNCED, 5, 7);
        assertBroken();

        history.effects().add(new Effect(1, 2));
        assertBroken(Rule.ONE_RUN_OF_A_DEBOUNCE_KEY_AT_A_TIME);
    }

    @Test
    void aDebouncedSendThatCommitsLateNeedsARunOfItsOwn() {
        send(1, 1, Lane.DEBOUNCED, 0, 7);
        send(2, 1, Lane.DEBOUNCED, 1, 2);
        succeed(2, Lane.DEBOUNCED, 4, 5);
        history.commitsAskedAt().put(1, 3L);
        assertBroken();

        history.commitsAskedAt().put(1, 6L);
        assertBroken(Rule.THE_LAST_WORD_RUNS);
    }

    @Test
    void anEarlierDebouncedSendMustNotReplaceALaterOne() {
        send(1, 1, Lane.DEBOUNCED, 0, 1);
        send(2, 1, Lane.DEBOUNCED, 2, 3);
        succeed(1, Lane.DEBOUNCED, 4, 5);
        assertBroken(Rule.THE_LAST_WORD_RUNS);

        succeed(2, Lane.DEBOUNCED, 6, 7);
        assertBroken();
    }

    @Test
    void ofOneTransactionsDebouncedSendsOnlyTheLastRuns() {
        send(1, 2, Lane.DEBOUNCED, 0, 1);
        succeed(2, Lane.DEBOUNCED, 4, 5);
        assertBroken();

        succeed(1, Lane.DEBOUNCED, 2, 3);
        assertBroken(Rule.THE_LAST_WORD_RUNS);
    }

    @Test
    void aDebouncedSendThatRolledBackNeitherRunsNorReplaces() {
        send(1, 1, Lane.DEBOUNCED, 0, 1);
        send(2, 1, Lane.DEBOUNCED, 2, NEVER);
        history.ledger().remove(2);
        assertBroken(Rule.THE_LAST_WORD_RUNS);

        succeed(1, Lane.DEBOUNCED, 4, 5);
        assertBroken();

        succeed(2, Lane.DEBOUNCED, 6, 7);
        assertBroken(Rule.NO_ROLLED_BACK_MESSAGE_IS_DELIVERED);
    }

    @Test
    void aTickMayRunTwiceButHasOneMessageAndOneEffect() {
        tick(1, 10, 14, 15);
        history.ticks().add(new Tick("rate", 1, 10, 11, 12));
        assertBroken();

        history.tickEffects().add(11L);
        assertBroken(Rule.ONE_MESSAGE_PER_TICK);

        history.tickEffects().remove(11L);
        history.ticks().set(1, new Tick("rate", 2, 10, 11, 12));
        assertBroken(Rule.ONE_MESSAGE_PER_TICK);
    }

    @Test
    void runsOfAScheduleMustNotOverlapUnlessOneLostItsLease() {
        history.ticks().add(new Tick("rate", 1, 10, 11, 25));
        tick(2, 20, 21, 22);
        assertBroken();

        history.tickEffects().add(11L);
        assertBroken(Rule.TICKS_NEITHER_OVERLAP_NOR_PILE_UP);
    }

    @Test
    void onlyOneRunCatchesUp() {
        tick(1, 10, 51, 52);
        tick(2, 20, 53, 54);
        assertBroken();

        tick(3, 30, 55, 56);
        assertBroken(Rule.TICKS_NEITHER_OVERLAP_NOR_PILE_UP);
    }

    @Test
    void everyScheduleMustHaveANewTickAfterTheFaults() {
        recoverBetween(10, 20);

        history.ticks().set(0, new Tick(history.ticks().get(0).schedule(), 1, 9, 13, 14));
        assertBroken(Rule.SCHEDULES_GO_ON);
    }

    @Test
    void aTransactionalStepHasTheOneEffectThatTheWorkflowSaw() {
        completeWorkflow();

        history.stepEffects().add(new StepEffect(1, Workflows.RESERVE, 9));
        assertBroken(Rule.STEPS_TAKE_EFFECT_EXACTLY_ONCE);

        history.stepEffects().remove(new StepEffect(1, Workflows.RESERVE, 2));
        assertBroken(Rule.STEPS_TAKE_EFFECT_EXACTLY_ONCE);
    }

    @Test
    void aRecordedStepMustNotRunAgainEvenIfItsOldResultIsReturned() {
        completeWorkflow();

        history.outcomes().add(new Outcome(1, Workflows.CHARGE, 3, true));
        assertBroken(Rule.A_RECORDED_STEP_NEVER_RUNS_AGAIN);
    }

    @Test
    void aWaitThatTimedOutMustDoSoOnEveryRun() {
        completeWorkflow();

        history.outcomes().add(new Outcome(1, "first-wait", 4, false));
        assertBroken(Rule.OUTCOMES_ARE_THE_SAME_ON_EVERY_RUN);
    }

    @Test
    void aCommittedSignalMustReachItsWorkflow() {
        completeWorkflow();

        history.outcomes()
                .removeIf(outcome -> Set.of(Workflows.SIGNAL, Workflows.FAN_IN).contains(outcome.name()));
        assertBroken(Rule.NO_SIGNAL_IS_LOST);
    }

    @Test
    void aFanInMustEnd() {
        completeWorkflow();

        history.outcomes().removeIf(outcome -> outcome.name().equals(Workflows.FAN_IN));
        assertBroken(Rule.EVERY_FAN_IN_ENDS);
    }

    private void completeWorkflow() {
        send(1, 1, Lane.WORKFLOW, 0, 1);
        succeed(1, Lane.WORKFLOW, 2, 8);
        history.stepEffects().add(new StepEffect(1, Workflows.RESERVE, 2));
        history.stepEffects().add(new StepEffect(1, Workflows.SIGNAL, 4));
        for (boolean firstRun : List.of(true, false)) {
            history.outcomes().add(new Outcome(1, Workflows.RESERVE, 2, firstRun));
            history.outcomes().add(new Outcome(1, Workflows.CHARGE, 3, firstRun));
            history.outcomes().add(new Outcome(1, "first-wait", Workflows.NOTHING, false));
            history.outcomes().add(new Outcome(1, Workflows.SIGNAL, 4, false));
            history.outcomes().add(new Outcome(1, Workflows.FAN_IN, 3, false));
        }
        assertBroken();
    }

    private void tick(long id, long dueAt, long startedAt, long finishedAt) {
        history.ticks().add(new Tick("rate", id, dueAt, startedAt, finishedAt));
        history.tickEffects().add(startedAt);
    }

    private void recoverBetween(long healedAt, long endedAt) {
        Ticks.SCHEDULES.forEach(
                schedule -> history.ticks().add(new Tick(schedule, 1, healedAt + 1, healedAt + 3, healedAt + 4)));
        history.rounds().add(new Round(List.of("crash"), List.of("worker"), List.of("sender"), healedAt, endedAt));
        for (Lane lane : Lane.values()) {
            send(100 + lane.ordinal(), 1, lane, healedAt + 1, healedAt + 2);
            succeed(100 + lane.ordinal(), lane, healedAt + 3, healedAt + 4);
        }
        assertBroken();
    }

    private void send(int first, int count, Lane lane, long sentAt, long confirmedAt) {
        Order order = new Order(first, count, lane, 0, Behaviour.SUCCEED, 0, Ending.COMMIT);
        history.sends().add(new Send(order, "sender", sentAt, confirmedAt));
        history.ledger().add(first);
    }

    private void run(int message, Lane lane, long startedAt, long finishedAt) {
        history.starts().add(new Start(message, startedAt, false));
        history.finishes().add(new Finish(message, "worker", lane, startedAt, finishedAt));
    }

    private void succeed(int message, Lane lane, long startedAt, long finishedAt) {
        run(message, lane, startedAt, finishedAt);
        if (lane.transactional()) {
            history.effects().add(new Effect(message, startedAt));
        }
    }

    private void assertBroken(Rule... rules) {
        assertThat(Checker.check(history).stream().map(Violation::rule).distinct())
                .containsExactlyInAnyOrder(rules);
    }
}
