package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.MessageFilter;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.RetryLaterException;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.databases.Slow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.util.Assert;

/** Ordinary actions, after which a message must still run. */
@OnEveryDatabase(
        beans = NoWorkLostTest.Listeners.class,
        settings = {
            "txqueue.queues.putting-off.retry.max-duration=500ms",
            "txqueue.queues.refunds.retry.initial-delay=1h"
        })
class NoWorkLostTest {

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void aCancelFreesItsKeyWhileTheMessageRunsAndAfterItHasEnded(Isolation isolation, Node node) {
        String queue = "moved " + isolation;
        Destination reminder = node.queue(queue).dedupKey("k");
        QueueReceiver receiver = node.bean(QueueReceiver.class);
        reminder.send("first");
        Lease first = receiver.receive(queue, 1, Patience.PATIENCE).get(0);

        node.transaction(isolation).executeWithoutResult(open -> {
            assertThat(node.outbox().cancel(queue, "k")).isEqualTo(CancelResult.ALREADY_RUNNING);
            assertThat(reminder.send("second").duplicate()).isFalse();
        });
        first.ack();
        assertThat(reminder.send("the first's end frees no key of the second").duplicate())
                .isTrue();
        receiver.receive(queue, 1, Patience.PATIENCE).get(0).ack();

        node.transaction(isolation).executeWithoutResult(open -> {
            assertThat(node.outbox().cancel(queue, "k")).isEqualTo(CancelResult.NOT_FOUND);
            assertThat(reminder.send("third").duplicate()).isFalse();
        });
        assertThat(receiver.receive(queue, 5, Patience.PATIENCE))
                .map(lease -> lease.payload(String.class))
                .containsExactly("third");
    }

    @Test
    void aDeadLetterListenerThatWaitsToRetryOutlivesTheDiscardOfItsLetter(Node node) {
        String notices = "txqueue.dead.refunds";
        long one = node.queue("refunds").header("tenant", "acme").send("one").id();
        node.queue("refunds").header("tenant", "acme").send("all");
        await().until(() -> node.stats(notices).scheduled() == 2);

        assertThat(node.admin().discard(one)).isTrue();
        assertThat(node.admin().discardAll("refunds")).isEqualTo(1);
        assertThat(node.admin().find(one)).isEmpty();
        assertThat(node.admin()
                        .browse(MessageFilter.inQueue("refunds"), null, 10)
                        .messages())
                .isEmpty();
        node.admin()
                .browse(MessageFilter.inQueue(notices), null, 10)
                .messages()
                .forEach(notice -> node.admin().runNow(notice.id()));

        node.awaitDrained(notices);
        assertThat(node.seen().on("refunds"))
                .containsExactlyInAnyOrder("one REJECTED 1 {tenant=acme}", "all REJECTED 1 {tenant=acme}");
    }

    @Test
    void aRedrivenLetterRunsAlthoughItsTtlHasPassed(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.defaults.retry.max-attempts=1"));
        long failed = node.queue("q").ttl(Duration.ofHours(1)).send("failed").id();
        long unheard = node.outbox()
                .topic("t")
                .ttl(Duration.ofHours(1))
                .send("unheard")
                .id();
        node.bean(QueueReceiver.class).receive("q", 1, Patience.PATIENCE).get(0).nack();
        cluster.update("UPDATE ${t}message SET due_at = 1, expires_at = 2");
        cluster.update("INSERT INTO ${t}subscription VALUES ('t', 'q', 0)");

        assertThat(List.of(failed, unheard)).allMatch(node.admin()::redrive);

        var listener = new Recorder();
        cluster.start(listener).awaitDrained("q");
        assertThat(listener.seen).containsExactlyInAnyOrder("failed", "unheard");
    }

    @Test
    void askingToRetryLaterEndsAtTheMaxDuration(Node node) {
        node.queue("putting-off").send("a");

        DeadLetter letter = node.awaitLetter("putting-off");
        assertThat(letter.reason()).isEqualTo(DeadLetter.Reason.RETRIES_EXHAUSTED);
        assertThat(letter.lastError()).contains("RetryLaterException");
    }

    /** TxQueue's own transactions give up on a lock after five seconds. */
    @Slow
    @Test
    void aSendOutsideATransactionWaitsForAsLongAsItsKeyIsHeld(Node node) {
        Destination receipt = node.queue("held").dedupKey("k");

        CompletableFuture<SendResult> second = node.transaction().execute(open -> {
            receipt.send("first");
            var rival = inBackground(() -> receipt.send("second"));
            await().during(Duration.ofSeconds(7)).until(() -> !rival.isDone());
            return rival;
        });

        assertThat(second.join().duplicate()).isTrue();
    }

    @Slow
    @Test
    void aLockThatIsNotGivenUpIsNamedAsSuch(Cluster cluster) throws SQLException {
        Node node = cluster.start();
        long id = node.queue("q").send("a").id();

        Throwable thrown =
                cluster.whileLocked(id, () -> catchThrowable(() -> node.admin().cancel(id)));

        assertThat(thrown).isInstanceOf(CannotAcquireLockException.class);
    }

    record Listeners(Seen seen) {

        @QueueListener("refunds")
        void charge() {
            throw new DeadLetterException("Declined");
        }

        @DeadLetterListener("refunds")
        void refund(String payload, DeadLetter letter, Delivery delivery) {
            Assert.state(delivery.attempt() > 1, "The bank is away");
            seen.add(
                    "refunds",
                    payload + " " + letter.reason() + " " + letter.errors().size() + " " + letter.headers());
        }

        @QueueListener("putting-off")
        void putOff() {
            throw new RetryLaterException(Duration.ofMillis(100));
        }
    }
}
