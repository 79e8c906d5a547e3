package dev.txqueue.mysql;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.observation.Outcome;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Sends and cancels that meet on one dedup key, at REPEATABLE READ. */
@Execution(ExecutionMode.CONCURRENT)
class KeyRacesTest {

    @AutoClose
    private final Cluster cluster = Variant.innoDb().cluster();

    private final Node node = cluster.start();
    private final Destination reminder = node.queue("q").dedupKey("unpaid");

    @Test
    void aCancelThatWaitsForARescheduleCancelsTheNewMessage() {
        reminder.send("tomorrow");

        CompletableFuture<CancelResult> paid = node.transaction().execute(open -> {
            cancel();
            reminder.send("next week");
            var rival = inBackground(() -> node.transaction().execute(other -> cancel()));
            await().until(() -> !waitsForTheKey().isEmpty());
            return rival;
        });

        assertThat(paid.join()).isEqualTo(CancelResult.CANCELLED);
        assertThat(cluster.rows("message")).isZero();
    }

    @Test
    void aCancelDoesNotHoldUpAMessageThatStartedAfterItsSnapshot() {
        reminder.send("now");

        node.transaction().executeWithoutResult(open -> {
            takeSnapshot();
            Lease lease = inBackground(this::receive).join();
            assertThat(cancel()).isEqualTo(CancelResult.ALREADY_RUNNING);

            assertThat(CompletableFuture.runAsync(lease::ack)).succeedsWithin(PATIENCE);
            assertThat(inBackground(() -> cluster.rows("message")).join()).isZero();
        });
    }

    @Test
    void aCancelDoesNotFindAMessageThatEndedAfterItsSnapshot() {
        reminder.send("now");
        Lease lease = receive();

        node.transaction().executeWithoutResult(open -> {
            takeSnapshot();
            CompletableFuture.runAsync(lease::ack).join();
            assertThat(cancel()).isEqualTo(CancelResult.NOT_FOUND);
        });
    }

    @Test
    void aSendOutsideATransactionOutwaitsTheLockTimeout() {
        CompletableFuture<SendResult> second = node.transaction().execute(open -> {
            reminder.send("first");
            var rival = inBackground(() -> reminder.send("second"));
            Set<Long> turns = new HashSet<>();
            await().until(() -> {
                turns.addAll(waitsForTheKey());
                return turns.size() > 1 || rival.isDone();
            });
            return rival;
        });

        assertThat(second.join().duplicate()).isTrue();
    }

    @Test
    void anOperatorsCancelWaitsForTheKeyWithoutHoldingTheMessage() {
        assertWaitsForTheKeyWithoutHoldingTheMessage(id -> node.admin().cancel(id));
    }

    @Test
    void aPurgeWaitsForTheKeyWithoutHoldingAMessage() {
        assertWaitsForTheKeyWithoutHoldingTheMessage(id -> node.admin().purge("q"));
    }

    @Test
    void aPollerLeavesACancelledMessageForLaterWhileItsKeyIsLocked() {
        long id = reminder.send("first").id();
        receive();
        node.admin().cancel(id);

        node.transaction().executeWithoutResult(open -> {
            assertThat(reminder.send("again").duplicate()).isTrue();
            assertThat(settleAsCancelled(id)).containsExactly(Optional.empty());
        });

        assertThat(settleAsCancelled(id)).containsExactly(Optional.of(Outcome.CANCELLED));
        assertThat(reminder.send("anew").duplicate()).isFalse();
    }

    @Test
    void aNackThatMeetsTheLockedKeyOfACancelledMessageLeavesNoMessageWithoutALease() {
        long id = reminder.send("first").id();
        Lease lease = receive();
        node.admin().cancel(id);

        CompletableFuture<Boolean> nack = node.transaction().execute(open -> {
            assertThat(reminder.send("again").duplicate()).isTrue();
            var receiver = inBackground(() -> lease.nack("stopped"));
            await().until(() -> !waitsForTheKey().isEmpty() || receiver.isDone());
            return receiver;
        });

        await().until(nack::isDone);
        assertThat(cluster.rows("message")).isEqualTo(cluster.rows("lease"));
    }

    private void assertWaitsForTheKeyWithoutHoldingTheMessage(LongFunction<Object> action) {
        long id = reminder.send("first").id();

        node.transaction().executeWithoutResult(open -> {
            assertThat(reminder.send("again").duplicate()).isTrue();
            var operator = inBackground(() -> action.apply(id));
            await().until(() -> !waitsForTheKey().isEmpty() || operator.isDone());

            assertThat(cluster.longs("SELECT id FROM ${t}message FOR UPDATE SKIP LOCKED"))
                    .containsExactly(id);
            assertThat(cancel()).isEqualTo(CancelResult.CANCELLED);
        });
    }

    private List<Optional<Outcome>> settleAsCancelled(long id) {
        Store store = node.bean(Store.class);
        long token = cluster.longs("SELECT lease_token FROM ${t}message").get(0);
        return store.worker().transact(session -> {
            StoredMessage message = store.leases().find(session, id, token).orElseThrow();
            return store.settler().settle(session, List.of(new Settlement(message, 0, new DeliveryOutcome.Cancel())));
        });
    }

    private CancelResult cancel() {
        return node.outbox().cancel("q", "unpaid");
    }

    private Lease receive() {
        return node.bean(QueueReceiver.class).receive("q", 1, PATIENCE).get(0);
    }

    private void takeSnapshot() {
        assertThat(node.effects().of("q")).isEmpty();
    }

    private List<Long> waitsForTheKey() {
        return cluster.longs("""
                SELECT crc32(info) FROM information_schema.processlist
                WHERE db = database() AND id <> connection_id() AND instr(info, '${t}dedup')
                  AND info RLIKE 'INSERT|DELETE|UPDATE' AND NOT instr(info, 'SKIP LOCKED')""");
    }
}
