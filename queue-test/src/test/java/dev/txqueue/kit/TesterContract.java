package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.txqueue.DeadLetter;
import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.Priority;
import dev.txqueue.QueueAdmin;
import dev.txqueue.Recurrence;
import dev.txqueue.kit.Office.Shred;
import dev.txqueue.kit.Office.Work;
import dev.txqueue.kit.Office.Write;
import dev.txqueue.observation.Outcome;
import dev.txqueue.test.AutoConfigureTxQueue;
import dev.txqueue.test.Delivered;
import dev.txqueue.test.TxQueueTester;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;

/** What the tester does in every kind of test, with a transaction or without. */
@Transactional // a slice's own annotation does not reach inherited methods
@AutoConfigureTxQueue(maxFollowUps = 20)
@Import({Office.class, Office.Diary.class})
abstract class TesterContract {

    @Autowired
    TxQueueTester tester;

    @Autowired
    Outbox outbox;

    @Autowired
    QueueAdmin admin;

    @Autowired
    JdbcClient jdbc;

    @Autowired
    Office.Diary diary;

    @BeforeEach
    void emptyTheOffice() {
        diary.calls.clear();
        diary.ticks.set(0);
        diary.intercepted.clear();
        jdbc.sql("DELETE FROM note").update();
    }

    List<String> notes() {
        return jdbc.sql("SELECT line FROM note ORDER BY line")
                .query(String.class)
                .list();
    }

    @Test
    void routesByTypeThroughTheInterceptorsOnThisThread() {
        outbox.send("notes", new Write("a"));
        outbox.publish("office", new Write("b"));
        outbox.send("notes", new Shred("a"));
        assertThat(tester.sent("notes", Write.class)).containsExactly(new Write("a"), new Write("b"));
        assertThat(diary.calls).isEmpty();

        assertThat(tester.drain())
                .extracting(Delivered::outcome)
                .containsExactly(Outcome.ACKED, Outcome.ACKED, Outcome.ACKED);

        assertThat(notes()).containsExactly("b");
        assertThat(diary.intercepted)
                .hasSize(3)
                .containsOnly("acme on " + Thread.currentThread().getName());
        assertThat(tester.sent("notes", Work.class)).containsExactly(new Write("a"), new Write("b"), new Shred("a"));
        assertThat(tester.drain()).isEmpty();
    }

    @Test
    void rollsAFailingListenerBackAlone() {
        jdbc.sql("INSERT INTO note (line) VALUES ('mine')").update();
        outbox.queue("notes").sendAll(List.of(new Write("a"), new Write("bad"), new Write("mine"), new Write("z")));

        assertThat(tester.drain())
                .extracting(Delivered::outcome)
                .containsExactly(Outcome.ACKED, Outcome.RETRIED, Outcome.RETRIED, Outcome.ACKED);

        assertThat(notes()).containsExactly("a", "mine", "z");
        assertThat(tester)
                .hasSentExactly("copies", new Write("a"), new Write("z"))
                .hasSentExactly("committed", new Write("a"), new Write("z"));
    }

    @Test
    void keepsWhatAPlainListenerWroteOutsideItsFailedTransaction() {
        outbox.queue("plain").sendAll(List.of("a", "a", "b"));

        assertThat(tester.drain())
                .extracting(Delivered::error)
                .satisfiesExactly(
                        error -> assertThat(error).contains("The service failed"),
                        error -> assertThat(error).contains("DuplicateKeyException"),
                        error -> assertThat(error).contains("The service failed"));

        assertThat(notes()).containsExactly("a", "b");
    }

    @Test
    void retriesUntilTheDeadLetterAndTellsItsListener() {
        long id = outbox.send("notes", new Write("bad")).id();

        assertThat(tester.drain())
                .containsExactly(
                        new Delivered(id, "notes", "Write", 1, Outcome.RETRIED, "java.io.IOException: No ink for bad"));
        assertThat(tester.drain()).isEmpty();
        for (int retry = 0; retry < 2; retry++) {
            tester.advance(Duration.ofMinutes(5));
            tester.drain("notes");
        }
        tester.drain();

        assertThat(diary.calls).containsExactly("bad", "bad", "bad", "gave up on bad after 3");
        assertThat(admin.deadLetters("notes", 10)).extracting(DeadLetter::id).containsExactly(id);
        assertThat(tester).hasSent("notes", new Write("bad")).withDelay(Duration.ZERO);
        assertThat(admin.redrive(id)).isTrue();
        assertThat(tester.drain("notes"))
                .extracting(Delivered::id, Delivered::attempt)
                .containsExactly(tuple(id, 1));
    }

    @Test
    void aRetryWaitsForAdvanceHoweverMuchRealTimePasses() {
        outbox.send("impatient", "a");
        tester.drain();
        await().pollInSameThread().until(() -> admin.stats("impatient").ready() == 1);

        assertThat(tester.drain()).isEmpty();

        tester.advance(Duration.ofMillis(2));
        assertThat(tester.drain("impatient")).extracting(Delivered::attempt).containsExactly(2);
    }

    @Test
    void keepsOrderPerKeyBehindARetryAndRunsHighPriorityFirst() {
        outbox.queue("notes").orderingKey("k").sendAll(List.of(new Write("flaky"), new Write("second")));
        outbox.queue("notes").priority(Priority.HIGH).send(new Write("urgent"));

        tester.drain();
        assertThat(diary.calls).containsExactly("urgent", "flaky");

        tester.advance(Duration.ofMinutes(5));
        tester.drain();
        assertThat(diary.calls).containsExactly("urgent", "flaky", "flaky", "second");
        assertThat(tester)
                .hasSent("notes", new Write("second"))
                .withDelay(Duration.ZERO)
                .withOrderingKey("k");
    }

    @Test
    void runsOnlyTheLatestOfADebounceKeyOnceItIsQuietButListsAll() {
        Destination debounced = outbox.queue("notes").debounce("k", Duration.ofHours(2));
        debounced.send(new Write("a"));
        tester.advance(Duration.ofHours(1));
        debounced.send(new Write("b"));
        tester.advance(Duration.ofMinutes(90));
        assertThat(tester.drain("notes")).isEmpty();

        tester.advance(Duration.ofMinutes(30));
        tester.drain("notes");

        assertThat(notes()).containsExactly("b");
        assertThat(tester).hasSentExactly("notes", new Write("a"), new Write("b"));
        assertThat(tester)
                .hasSent("notes", new Write("b"))
                .withDebounce("k", Duration.ofHours(2), Duration.ofHours(20));
        assertThat(tester.sent("notes")).allMatch(message -> message.options().dedupKey() == null);
    }

    @Test
    void aDebounceKeyThatIsNeverQuietRunsAfterItsLongestWait() {
        for (String line : List.of("a", "b", "c")) {
            assertThat(tester.drain("notes")).isEmpty();
            outbox.queue("notes")
                    .debounce("k", Duration.ofHours(2), Duration.ofHours(3))
                    .send(new Write(line));
            tester.advance(Duration.ofHours(1));
        }
        tester.drain("notes");

        assertThat(notes()).containsExactly("c");
    }

    @Test
    void listsTheOptionsOfEachMessageOfABulkSend() {
        outbox.queue("notes")
                .sendAll(
                        List.of(new Write("a"), new Write("b"), new Write("a")),
                        (to, work) -> to.dedupKey(work.line()).group("of " + work.line()));

        assertThat(tester).hasSent("notes", new Write("b")).withDedupKey("b").withGroup("of b");
        assertThat(tester.drain("notes")).hasSize(2);
    }

    @RepeatedTest(2)
    void aPausedGroupWaitsForTheEndOfItsPauseOrOfTheTest() {
        assertThat(admin.limitedGroups("notes", null, 9)).isEmpty();
        admin.pauseGroup("notes", "for an hour", Duration.ofHours(1));
        admin.pauseGroup("notes", "for good");
        outbox.queue("notes")
                .sendAll(
                        List.of(new Write("for an hour"), new Write("for good"), new Write("free")),
                        (to, work) -> to.group(work.line()));

        tester.drain("notes");
        assertThat(diary.calls).containsExactly("free");
        tester.advance(Duration.ofHours(1));
        tester.drain("notes");
        assertThat(diary.calls).containsExactly("free", "for an hour");
    }

    @Test
    void followsTheListenersRetryRules() {
        outbox.queue("picky").sendAll(List.of("malformed", "throttled"));

        assertThat(tester.drain("picky"))
                .extracting(Delivered::outcome, Delivered::error)
                .containsExactly(
                        tuple(Outcome.DEAD, "java.lang.NumberFormatException: malformed"),
                        tuple(Outcome.RETRIED, "java.io.IOException: Too many requests"));
        tester.advance(Duration.ofHours(2));
        assertThat(tester.drain("picky")).isEmpty();
        tester.advance(Duration.ofHours(1));
        assertThat(tester.drain("picky"))
                .extracting(Delivered::attempt, Delivered::outcome)
                .containsExactly(tuple(2, Outcome.ACKED));
    }

    @Test
    void formsBatchesAndFailsOnlyTheBadMessage() {
        outbox.queue("batches").sendAll(List.of("a", "b", "a", "c", "d"));

        assertThat(tester.drain())
                .filteredOn(it -> it.outcome() == Outcome.RETRIED)
                .hasSize(1);

        assertThat(diary.calls).startsWith("[a, b, a]").endsWith("[c, d]");
        assertThat(notes()).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aCheckpointOutlivesItsListenersRollback() {
        outbox.send("long", "job");

        tester.drain();
        tester.advance(Duration.ofHours(1));
        tester.drain();

        assertThat(diary.calls).containsExactly("job from 0", "job from 1");
    }

    @Test
    void waitsForAnAsynchronousListenerAndRunsWhatItSent() {
        outbox.send("async", "a");

        assertThat(tester.drain())
                .extracting(Delivered::queue, Delivered::outcome)
                .containsExactly(tuple("async", Outcome.ACKED), tuple("notes", Outcome.ACKED));
    }

    @Test
    void advanceMovesDelaysExpiryAndTheDedupWindow() {
        outbox.queue("notes").delay(Duration.ofHours(3)).dedupKey("k").send(new Write("delayed"));
        outbox.queue("notes").at(tester.now().plus(Duration.ofHours(5))).send(new Write("timed"));
        outbox.queue("notes").ttl(Duration.ofHours(1)).send(new Write("stale"));
        outbox.queue("unserved").ttl(Duration.ofHours(1)).send("stale too");

        tester.advance(Duration.ofHours(2));
        assertThat(tester.drain("notes")).isEmpty();
        assertThat(admin.stats("unserved").ready()).isZero();
        assertThat(tester)
                .hasSent("unserved", "stale too")
                .withTtl(Duration.ofHours(1))
                .withHeader("tenant", "acme");

        tester.advance(Duration.ofHours(1));
        tester.drain("notes");
        assertThat(notes()).containsExactly("delayed");
        assertThat(outbox.queue("notes").dedupKey("k").send(new Write("twin")).duplicate())
                .isTrue();

        tester.advance(Duration.ofHours(22));
        outbox.queue("notes").dedupKey("k").send(new Write("twin"));
        tester.drain("notes");
        assertThat(notes()).containsExactly("delayed", "timed", "twin");
    }

    @RepeatedTest(2)
    void cronTicksOnceForEachAdvanceThatPassesItsTime() {
        assertThat(tester.drain()).isEmpty();
        tester.advance(Duration.ofDays(1));
        tester.drain();
        assertThat(diary.ticks).hasValue(1);

        Instant midnight = tester.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1));
        tester.advance(Duration.between(tester.now(), midnight.plusSeconds(60)));
        tester.drain();
        tester.advance(Duration.ofHours(23));
        assertThat(tester.drain()).isEmpty();

        tester.advance(Duration.ofDays(10));
        assertThat(tester.drain()).extracting(Delivered::queue).containsExactly("daily");
        assertThat(diary.ticks).hasValue(3);
    }

    @RepeatedTest(2)
    void aScheduleMadeInTheTestTicksByItsClock() {
        assertThat(admin.schedules("notes", null, null, 1).schedules()).isEmpty();
        outbox.queue("notes").schedule("rate", Recurrence.fixedRate(Duration.ofHours(1)), new Shred("rate"));
        outbox.queue("notes").schedule("delay", Recurrence.fixedDelay(Duration.ofHours(2)), new Shred("delay"));
        assertThat(tester.drain("notes")).as("the first ticks").hasSize(2);
        assertThat(tester.drain("notes")).isEmpty();

        tester.advance(Duration.ofMinutes(90));
        assertThat(tester.drain("notes")).hasSize(1);
        tester.advance(Duration.ofDays(3));
        assertThat(tester.drain("notes")).hasSize(2);

        assertThat(outbox.unschedule("notes", "rate")).isTrue();
        tester.advance(Duration.ofHours(2));
        assertThat(tester.drain("notes")).hasSize(1);
        assertThat(tester.sent("notes", Shred.class))
                .filteredOn(new Shred("delay")::equals)
                .hasSize(3);
    }

    @Test
    void aScheduleCanBeRunOutOfTurn() {
        assertThat(admin.runSchedule("daily")).isPresent();

        tester.drain();

        assertThat(diary.ticks).hasValue(1);
    }

    @Test
    void listsNoMessageThatWasCancelled() {
        outbox.queue("notes").delay(Duration.ofDays(3)).dedupKey("k").send(new Write("a"));
        assertThat(tester)
                .hasSent("notes", Write.class)
                .withDelay(Duration.ofDays(3))
                .withDedupKey("k");

        outbox.cancel("notes", "k");

        assertThat(tester).hasSentNothing();
    }

    @Test
    void namesAListenerThatKeepsFeedingItselfButDrainsALongBacklog() {
        outbox.queue("lengths").sendAll(Collections.nCopies(30, "a"));
        assertThat(tester.drain()).hasSize(30);

        outbox.send("echo", "a");

        assertThatIllegalStateException()
                .isThrownBy(tester::drain)
                .withMessageContainingAll("'echo'", "keeps feeding itself", "20");
        assertThat(admin.stats("echo").ready()).isOne();
    }

    @Test
    void refusesBadInput() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tester.advance(Duration.ofDays(-1)))
                .withMessageContaining("between zero");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tester.drain("notse"))
                .withMessageContainingAll("'notse'", "notes");
    }

    @RepeatedTest(2)
    void leavesNothingForTheNextTest() {
        assertThat(tester.now()).isBefore(Instant.now().plus(Duration.ofDays(1)));
        assertThat(admin.stats("notes").scheduled()).isZero();
        assertThat(outbox.topic("office")
                        .dedupKey("once")
                        .send(new Write("bad"))
                        .duplicate())
                .isFalse();
        assertThat(tester.drain("notes")).hasSize(1);

        admin.pause("notes");
        admin.unsubscribe("office", "notes");
        tester.advance(Duration.ofDays(30));
        assertThat(tester.drain("notes")).isEmpty();
    }
}
