package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.DeadLetterException;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.HeldKey;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueStats;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Patience;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@OnEveryDatabase(beans = BulkActionTest.Listener.class, settings = "txqueue.queues.tenants.history-retention=1h")
class BulkActionTest {

    /** Rejects a payload that starts with "!" until the test has noted it under "fixed". */
    static class Listener {

        private final Seen seen;

        Listener(Seen seen) {
            this.seen = seen;
        }

        @QueueListener("groups")
        void groups(String payload, Delivery delivery) throws InterruptedException {
            handle(payload, delivery);
        }

        @QueueListener("held")
        void held(String payload, Delivery delivery) throws InterruptedException {
            handle(payload, delivery);
        }

        @QueueListener("backlog")
        void backlog(String payload, Delivery delivery) throws InterruptedException {
            handle(payload, delivery);
        }

        @QueueListener("tenants")
        void tenants(String payload, Delivery delivery) throws InterruptedException {
            handle(payload, delivery);
        }

        @QueueListener("delayed")
        void delayed(String payload, Delivery delivery) throws InterruptedException {
            handle(payload, delivery);
        }

        private void handle(String payload, Delivery delivery) throws InterruptedException {
            if (payload.startsWith("!") && !seen.on("fixed").contains(payload)) {
                throw new DeadLetterException(payload);
            }
            seen.add(delivery.queue(), payload);
            if (payload.equals("runs")) {
                Recorder.runUntilStopped(delivery);
            }
        }
    }

    @Test
    void deadLettersAreGroupedByErrorAndActedOnByGroup(Node node) {
        List<String> missing = List.of("!No order 1", "!No order 22", "!No order " + new UUID(7, -1));
        node.queue("groups").sendAll(missing);
        node.queue("groups").sendAll(List.of("!S3 gave 503", "!S3 gave 503"));
        node.queue("groups").orderingKey("k").send("!Other");
        await().until(() -> node.stats("groups").dead() == 6);
        QueueAdmin admin = node.admin();

        DeadLetterGroups found = admin.deadLetterGroups("groups");
        assertThat(found.complete()).isTrue();
        assertThat(found.groups())
                .extracting(it -> it.error().substring(it.error().indexOf('!')), it -> it.count(), it -> it.heldKeys())
                .containsExactly(tuple("!No order #", 3L, 0L), tuple("!S3 gave 503", 2L, 0L), tuple("!Other", 1L, 1L));

        missing.forEach(payload -> node.seen().add("fixed", payload));
        MessageFilter queue = MessageFilter.inQueue("groups");
        assertThat(admin.redriveMatching(
                        queue.withErrorGroup(found.groups().get(0).id())))
                .isEqualTo(3);
        assertThat(admin.purgeMatching(
                        queue.withErrorGroup(found.groups().get(1).id())))
                .isEqualTo(2);
        assertThat(node.seen().await("groups", 3)).containsExactlyInAnyOrderElementsOf(missing);
        assertThat(node.awaitLetter("groups").lastError()).contains("!Other");
    }

    @Test
    void heldKeysAreListedAndGoOnInOrderOnceTheirLettersAreGone(Node node) {
        Destination queue = node.queue("held");
        long a = queue.orderingKey("a").header("fix", "a").send("!a1").id();
        queue.orderingKey("a").sendAll(List.of("a2", "a3"));
        long b = queue.orderingKey("b").send("!b1").id();
        queue.orderingKey("b").send("b2");
        queue.send("!unkeyed");
        await().until(() -> node.stats("held").dead() == 3);

        assertThat(node.admin().heldKeys("held", 10))
                .extracting(HeldKey::key, HeldKey::deadLetterId, HeldKey::waiting)
                .containsExactly(tuple("a", a, 2L), tuple("b", b, 1L));

        node.seen().add("fixed", "!a1");
        assertThat(node.admin().redriveMatching(MessageFilter.all().withHeader("fix", "a")))
                .isEqualTo(1);
        node.seen().await("held", 3);
        assertThat(node.admin().discardAll("held")).isEqualTo(2);
        assertThat(node.seen().await("held", 4)).containsExactly("!a1", "a2", "a3", "b2");
    }

    @Test
    void aPurgeOfManyBatchesLetsNothingBehindAKeyRun(Node node) {
        Destination key = node.queue("backlog").orderingKey("k");
        key.send("!head");
        key.sendAll(Collections.nCopies(1600, "behind"));
        node.awaitLetter("backlog");

        assertThat(node.admin().purgeMatching(MessageFilter.inQueue("backlog"))).isEqualTo(1601);

        key.send("after");
        node.awaitDrained("backlog");
        assertThat(node.seen().on("backlog")).containsExactly("after");
    }

    @Test
    void purgingAQueueSparesItsDeadLettersAndOtherQueuesAndFreesDedupKeys(Node node) {
        node.outbox().publish("purged", "a dead letter, since nobody subscribes");
        node.queue("purged").dedupKey("d").send("ready");
        node.queue("purged").delay(Duration.ofHours(1)).send("scheduled");
        node.queue("purged").group("g").send("blocked");
        node.queue("spared").send("ready");

        assertThat(node.admin().purge("purged")).isEqualTo(3);

        assertThat(node.stats("purged")).isEqualTo(new QueueStats(0, 0, 0, 0, 1, Duration.ZERO, Duration.ZERO));
        assertThat(node.stats("spared").ready()).isEqualTo(1);
        assertThat(node.queue("purged").dedupKey("d").send("again").duplicate()).isFalse();
    }

    @Test
    void aHeaderIsPurgedFromMessagesDeadLettersAndHistory(Node node) {
        Function<String, List<Long>> send = tenant -> List.of(
                node.queue("tenants").header("tenant", tenant).send("done").id(),
                node.queue("tenants").header("tenant", tenant).send("!dead").id(),
                node.queue("tenants").header("tenant", tenant).send("runs").id(),
                node.queue("elsewhere").header("tenant", tenant).send("ready").id());
        List<Long> leaving = send.apply("leaving");
        List<Long> staying = send.apply("staying");
        node.seen().await("tenants", 4);
        await().until(() -> node.stats("tenants"), it -> it.dead() == 2 && it.running() == 2);

        assertThat(node.admin().purgeMatching(MessageFilter.all().withHeader("tenant", "leaving")))
                .isEqualTo(4);

        await().until(() ->
                leaving.stream().allMatch(id -> node.admin().find(id).isEmpty()));
        assertThat(staying)
                .extracting(id -> node.find(id).state())
                .containsExactly(MessageState.DONE, MessageState.DEAD, MessageState.RUNNING, MessageState.READY);
        node.admin().cancel(staying.get(2));
    }

    @Test
    void aPurgeGoesOnPastAMessageThatAnOpenCancelHadLocked(Node node) throws Exception {
        Destination queue = node.queue("locked");
        queue.send("older");
        queue.dedupKey("d").send("locked");
        queue.send("newer");

        CompletableFuture<Long> purge = node.transaction().execute(status -> {
            node.outbox().cancel("locked", "d");
            CompletableFuture<Long> started =
                    CompletableFuture.supplyAsync(() -> node.admin().purge("locked"), work -> new Thread(work).start());
            await().until(() -> node.stats("locked").ready() == 2);
            status.setRollbackOnly();
            return started;
        });

        assertThat(purge.get()).isEqualTo(3);
    }

    @Test
    void aPurgeHoldsNoLockWhileItWaitsForADedupKey(Cluster cluster) throws SQLException {
        Node node = cluster.start();
        Stream.of("older", "held", "newer")
                .forEach(key -> node.queue("q").dedupKey(key).send(key));

        CompletableFuture<Long> purge = cluster.whileLocked("dedup WHERE queue = 'q' AND dedup_key = 'held'", () -> {
            CompletableFuture<Long> started =
                    Patience.inBackground(() -> node.admin().purge("q"));
            await().until(() -> started.isDone() || cluster.rows("message") == 2);
            return started;
        });

        assertThat(purge.join()).isEqualTo(3);
        assertThat(cluster.rows("dedup")).isZero();
    }

    @Test
    void historyIsPurgedByIds(Cluster cluster) {
        Node node = cluster.start(new Flow(null), "history-retention=1h");
        List<Long> ids = Stream.of("purged", "kept")
                .map(it -> node.queue("callee").send(it).id())
                .toList();
        node.awaitDrained("callee");

        assertThat(node.admin().purgeMatching(MessageFilter.all().withIds(ids.subList(0, 1))))
                .isOne();

        assertThat(cluster.longs("SELECT id FROM ${t}history")).containsExactly(ids.get(1));
    }

    @Test
    void aRedriveHoldsNoLockWhileItWaitsForOne(Cluster cluster) throws SQLException {
        Node node = cluster.start(new Recorder((payload, delivery) -> {
            throw new DeadLetterException(payload);
        }));
        long second = node.queue("q").sendAll(List.of("a", "b", "c")).get(1).id();
        await().until(() -> node.stats("q").dead() == 3);
        node.admin().pause("q");

        CompletableFuture<Long> redriven = cluster.whileLocked(second, () -> {
            var redrive = inBackground(() -> node.admin().redriveAll("q"));
            await().until(() -> node.stats("q").ready() == 1);
            return redrive;
        });
        assertThat(redriven.join()).isEqualTo(3);
    }

    @Test
    void runNowEndsADelayButNeitherJumpsAKeyNorStretchesATtl(Node node) {
        Destination later = node.queue("delayed").delay(Duration.ofDays(1));
        long first = later.orderingKey("k").send("first").id();
        long second =
                later.orderingKey("k").ttl(Duration.ofHours(1)).send("second").id();
        QueueAdmin admin = node.admin();

        assertThat(admin.runNow(second)).isTrue();
        assertThat(admin.runNow(second)).isFalse();
        assertThat(Duration.between(node.find(second).dueAt(), node.find(second).expiresAt()))
                .hasHours(1);
        assertThat(admin.runNow(later.send("plain").id())).isTrue();
        assertThat(admin.runNow(later.group("g").send("grouped").id())).isTrue();
        assertThat(node.seen().await("delayed", 2)).containsExactlyInAnyOrder("plain", "grouped");

        assertThat(admin.runNow(first)).isTrue();
        assertThat(node.seen().await("delayed", 4)).endsWith("first", "second");
    }
}
