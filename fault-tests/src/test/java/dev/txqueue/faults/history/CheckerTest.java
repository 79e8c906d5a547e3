package dev.txqueue.faults.history;

import static dev.txqueue.faults.history.History.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.faults.history.History.Effect;
import dev.txqueue.faults.history.History.Finish;
import dev.txqueue.faults.history.History.Leftover;
import dev.txqueue.faults.history.History.Round;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.History.Start;
import dev.txqueue.faults.history.Violation.Rule;
import dev.txqueue.faults.node.Job.Behaviour;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import dev.txqueue.faults.node.Order.Ending;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each test builds a lawful history, then changes it so that one rule must fail. */
class CheckerTest {

    private final History history = new History(
            new ArrayList<>(),
            new HashSet<>(),
            new ArrayList<>(),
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

    private void recoverBetween(long healedAt, long endedAt) {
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
