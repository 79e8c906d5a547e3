package dev.txqueue.upgrade;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.OwnSchema;
import dev.txqueue.conformance.fixture.Seen;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;

/** A node of the first release goes on sending and handling while a new one upgrades the schema, and beside it. */
@OnEveryDatabase
class RollingUpgradeTest {

    private final List<String> sent = new CopyOnWriteArrayList<>();
    private final Deque<AutoCloseable> running = new ArrayDeque<>();

    @Test
    void oldAndNewNodesWorkSideBySide(Cluster cluster) throws Exception {
        OwnSchema schema = new OwnSchema(cluster);
        Seen seen = cluster.seen();
        try {
            BiPredicate<String, String> old = start(FirstRelease.loader(), cluster, schema, "new");
            assertThat(schema.number("SELECT max(version) FROM ${t}schema_version"))
                    .isOne();

            // H2 changes a table by copying it, so there the old node must be down for that moment.
            boolean online = !schema.isOn("h2");
            AtomicBoolean upgraded = new AtomicBoolean(!online);
            CompletableFuture<Boolean> traffic = inBackground(() -> {
                await().until(() -> order(old) && upgraded.get());
                return true;
            });
            await().until(() -> !seen.on("ordered").isEmpty());
            if (!online) {
                traffic.join();
                running.getLast().close();
            }
            BiPredicate<String, String> current = start(Shop.class.getClassLoader(), cluster, schema, "old");
            upgraded.set(true);
            assertThat(traffic).succeedsWithin(PATIENCE);
            assertThat(schema.number("SELECT max(version) FROM ${t}schema_version"))
                    .isEqualTo(2);

            running.removeLast().close();
            BiPredicate<String, String> restarted = start(FirstRelease.loader(), cluster, schema, "new");
            for (int round = 0; round < 10; round++) {
                order(restarted);
                order(current);
            }
            assertThat(current.test("old", "from new")).isTrue();
            assertThat(restarted.test("old", "from new")).as("a duplicate").isFalse();
            assertThat(restarted.test("new", "from old")).isTrue();
            assertThat(current.test("new", "from old")).as("a duplicate").isFalse();
            restarted.test("new", "bad");

            await().untilAsserted(() -> {
                assertThat(seen.on("old")).containsExactly("from new");
                assertThat(seen.on("new")).containsExactly("from old");
                assertThat(seen.on("refunds")).containsExactly("bad");
                assertThat(seen.on("ordered")).isEqualTo(sent);
                assertThat(cluster.database()
                                .jdbc()
                                .sql("SELECT name FROM effect")
                                .query(String.class)
                                .list())
                        .containsExactlyInAnyOrderElementsOf(sent);
            });

            running.pop().close();
            int ticks = seen.on("ticks").size();
            await().until(() -> seen.on("ticks").size() > ticks + 1);
        } finally {
            for (AutoCloseable node : running) {
                node.close();
            }
        }
    }

    private boolean order(BiPredicate<String, String> node) {
        String order = Integer.toString(sent.size());
        return sent.add(order) && node.test("billing", order) && node.test("ordered", order);
    }

    @SuppressWarnings("unchecked")
    private BiPredicate<String, String> start(
            ClassLoader release, Cluster cluster, OwnSchema schema, String disabledQueue)
            throws ReflectiveOperationException {
        List<String> settings = new ArrayList<>(List.of(cluster.database().properties()));
        settings.add("spring.datasource.hikari.maximum-pool-size=4");
        settings.add("txqueue.schema.name=" + schema.name());
        settings.add("txqueue.worker.poll-interval=100ms");
        settings.add("txqueue.queues." + disabledQueue + ".enabled=false");
        BiConsumer<String, String> seen = cluster.seen()::add;
        Object shop = release.loadClass(Shop.class.getName())
                .getConstructor(List.class, BiConsumer.class)
                .newInstance(settings, seen);
        running.push((AutoCloseable) shop);
        return (BiPredicate<String, String>) shop;
    }
}
