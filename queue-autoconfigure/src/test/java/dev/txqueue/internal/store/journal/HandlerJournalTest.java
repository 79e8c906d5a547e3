package dev.txqueue.internal.store.journal;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.MessageDetails;
import dev.txqueue.QueueReceiver;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.portable.PortableJournalWriting;
import dev.txqueue.internal.store.postgres.PostgresDialect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.DataIntegrityViolationException;

/** Each test holds back a transaction until all of its writes wait for that one. */
@OnEveryDatabase
class HandlerJournalTest {

    private static final Encoded SEVEN = new Encoded("json", new byte[] {'7'});

    @Test
    void writesOfAllKindsShareOneCommitAndOnlyHoldersWrite(Cluster cluster) {
        var group = new Group(cluster);
        MessageRow first = group.messages.get(0);
        MessageRow second = group.messages.get(1);

        var results = group.write(
                JournalWrite.ofLine(first, "one"),
                JournalWrite.ofLine(first, "two"),
                JournalWrite.ofProgress(first, 1, 2),
                JournalWrite.ofProgress(first, 1, 2),
                JournalWrite.ofCheckpoint(first, SEVEN),
                JournalWrite.ofCheckpoint(first, SEVEN),
                JournalWrite.ofLine(second, "three"),
                new JournalWrite(second.id(), second.token() + 1, "stale", null, null),
                new JournalWrite(second.id(), second.token() + 1, null, new MessageDetails.Progress(1, 2), null),
                new JournalWrite(second.id(), second.token() + 1, null, null, SEVEN));

        assertThat(results)
                .map(CompletableFuture::join)
                .containsExactly(true, true, true, true, true, true, true, false, false, false);
        assertThat(group.transactions).as("one, and one for each refusal").hasValue(4);
        assertThat(group.lines(first)).containsExactlyInAnyOrder("one", "two");
        assertThat(group.lines(second)).containsExactly("three");
        assertThat(group.node.find(first.id()).progress()).isEqualTo(new MessageDetails.Progress(1, 2));
        assertThat(group.journal.lastCheckpoint(first.id()).orElseThrow().bytes())
                .isEqualTo(SEVEN.bytes());
        assertThat(cluster.rows("progress")).isOne();
    }

    @Test
    void aWriteThatFailsFailsNoOther(Cluster cluster) {
        var group = new Group(cluster);

        var results = group.write(
                JournalWrite.ofLine(group.messages.get(0), "fine"),
                JournalWrite.ofLine(group.messages.get(1), "refused"));

        assertThat(results.get(1))
                .failsWithin(Patience.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(DataIntegrityViolationException.class);
        assertThat(results.get(0).join()).isTrue();
        assertThat(group.messages).flatMap(group::lines).containsExactly("fine");
    }

    @Test
    void aLockedMessageHoldsUpNoOtherAndIsWrittenOnceItIsFree(Cluster cluster) throws SQLException {
        var group = new Group(cluster);
        MessageRow locked = group.messages.get(0);

        var results = cluster.whileLocked(locked.id(), () -> {
            var both = group.write(
                    JournalWrite.ofLine(locked, "late"), JournalWrite.ofLine(group.messages.get(1), "prompt"));
            assertThat(both.get(1).join()).isTrue();
            assertThat(both.get(0)).isNotDone();
            return both;
        });

        assertThat(results.get(0).join()).isTrue();
        assertThat(group.messages).flatMap(group::lines).containsExactly("late", "prompt");
    }

    @Test
    void aCommitWhoseAnswerIsLostRepeatsNoLine(Cluster cluster) {
        var group = new Group(cluster);
        group.losesFirstAnswer = true;

        var results = group.write(group.messages.stream()
                .map(it -> JournalWrite.ofLine(it, "once"))
                .toArray(JournalWrite[]::new));

        assertThat(results).allMatch(CompletableFuture::join);
        assertThat(group.messages).flatMap(group::lines).containsExactly("once", "once");
    }

    /** Two leased messages, and sessions that count their transactions. */
    private static final class Group implements Sessions {

        final Node node;
        final List<MessageRow> messages;
        final HandlerJournal journal;
        final AtomicInteger transactions = new AtomicInteger();
        volatile boolean losesFirstAnswer;
        private final Sessions side;
        private final CompletableFuture<Boolean> allWait = new CompletableFuture<>();

        Group(Cluster cluster) {
            node = cluster.start();
            side = node.bean(Store.class).side();
            List<Long> ids =
                    Stream.of("a", "b").map(it -> node.queue("q").send(it).id()).toList();
            assertThat(node.bean(QueueReceiver.class).receive("q", 2, Duration.ofHours(1)))
                    .hasSize(2);
            messages = ids.stream()
                    .map(side.call(session -> MessageRows.peek(session, ids))::get)
                    .toList();
            JournalWriting real = cluster.database().url().startsWith("jdbc:postgresql:")
                    ? new PostgresDialect().journalWriting()
                    : new PortableJournalWriting();
            journal = new HandlerJournal(this, (session, writes) -> {
                List<Boolean> written = real.write(session, writes);
                session.flush();
                if (writes.stream().anyMatch(write -> "refused".equals(write.line()))) {
                    throw new DataIntegrityViolationException("refused");
                }
                return written;
            });
        }

        /** The first one's thread writes for all. */
        List<CompletableFuture<Boolean>> write(JournalWrite... writes) {
            List<CompletableFuture<Boolean>> results = new ArrayList<>();
            for (JournalWrite write : writes) {
                var thread = new CompletableFuture<Thread>();
                results.add(inBackground(() -> thread.complete(Thread.currentThread()) && journal.write(write)));
                await().until(() -> thread.join().getState() == Thread.State.WAITING);
            }
            allWait.complete(true);
            return results;
        }

        List<String> lines(MessageRow message) {
            return node.find(message.id()).log().stream()
                    .map(MessageDetails.LogLine::text)
                    .toList();
        }

        @Override
        public <T> T transact(Function<Session, T> work) {
            allWait.join();
            boolean isFirst = transactions.incrementAndGet() == 1;
            T result = side.transact(work);
            if (isFirst && losesFirstAnswer) {
                throw new DataAccessResourceFailureException("The connection broke after the commit");
            }
            return result;
        }

        @Override
        public <T> T call(Function<Session, T> work) {
            return side.call(work);
        }

        @Override
        public Sessions within(Duration deadline) {
            return this;
        }
    }
}
