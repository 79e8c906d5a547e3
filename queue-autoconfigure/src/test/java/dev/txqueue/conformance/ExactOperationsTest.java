package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.Finding;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.NodeSummary;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueReceiver;
import dev.txqueue.QueueSummary;
import dev.txqueue.SendResult;
import dev.txqueue.Throughput;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an operator is shown is true, and an action reaches no more than it names. */
@OnEveryDatabase(settings = "txqueue.defaults.retry.max-attempts=1")
class ExactOperationsTest {

    @Test
    void aGroupReachesOnlyTheNumbersThatItShows(Node node) {
        kill(node, "shown", "HTTP 404 for order 1", "HTTP 404 for order 2");
        DeadLetterGroups.Group group =
                node.admin().deadLetterGroups("shown").groups().get(0);
        kill(node, "shown", "HTTP 503 for order 3", "HTTP 404 for order 4");

        assertThat(group.error()).isEqualTo("HTTP 404 for order #");
        assertThat(node.admin().purgeMatching(MessageFilter.inQueue("shown").withErrorGroup(group.id())))
                .isEqualTo(3);
        assertThat(node.awaitLetter("shown").lastError()).contains("503");
    }

    @Test
    void aFilterWithIdsReachesThoseOfThemThatMatch(Node node) {
        kill(node, "picked", "One", "Two", "Three");
        List<SendResult> waiting = node.queue("picked").sendAll(Collections.nCopies(1002, "job"));
        List<Long> dead = node.admin().deadLetters("picked", 9).stream()
                .map(DeadLetter::id)
                .toList();
        MessageFilter ready = MessageFilter.all().withState(MessageState.READY);

        assertThat(node.admin()
                        .purgeMatching(ready.withIds(
                                waiting.stream().skip(2).map(SendResult::id).toList())))
                .isEqualTo(1000);
        assertThat(node.admin().purgeMatching(ready.withIds(dead))).isZero();
        assertThat(node.admin().redriveMatching(MessageFilter.all().withIds(dead.subList(0, 1))))
                .isOne();
        assertThat(node.admin().purgeMatching(MessageFilter.inQueue("picked").withIds(dead.subList(1, 2))))
                .isOne();

        assertThat(node.stats("picked").ready()).isEqualTo(3);
        assertThat(node.awaitLetter("picked").lastError()).isEqualTo("Three");
    }

    @Test
    void errorsAreGroupedByTheLineThatTellsThemApart(Node node) {
        String traceback = "Traceback (most recent call last):\n";
        String frame = "  File \"job.py\", line 3, in run\n    work()\n";
        kill(
                node,
                "lines",
                "\nNo paper",
                "\n \nNo ink",
                traceback + frame + "KeyError: 'to'\n",
                traceback + frame.repeat(50) + "RecursionError: too deep\n",
                traceback + frame + "OSError\n\nDuring handling:\n\n" + traceback + frame + "ValueError: bad\nmore",
                "java.lang.IllegalStateException: \n### No table",
                "{\n  \"error\": \"quota\"\n}");

        assertThat(node.admin().deadLetterGroups("lines").groups())
                .extracting(DeadLetterGroups.Group::error)
                .containsExactly(
                        "No paper",
                        "No ink",
                        "KeyError: 'to'",
                        "RecursionError: too deep",
                        "ValueError: bad",
                        "java.lang.IllegalStateException: ### No table",
                        "{ \"error\": \"quota\"");
    }

    @Test
    void namesAndKeysThatDifferInCaseOrTrailingSpaceStayApart(Node node) {
        List<String> keys = List.of("key", "Key", "key ", "key\n", "key\u200B");
        List<String> queues = List.of("twin", "Twin", "twin\u200B");
        queues.forEach(
                queue -> keys.forEach(key -> node.queue(queue).orderingKey(key).send("job")));

        for (String key : keys) {
            MessageFilter filter = MessageFilter.inQueue("twin").withKey(key);
            assertThat(node.admin().browse(filter, null, 9).messages())
                    .extracting(MessageSummary::queue, MessageSummary::orderingKey)
                    .containsExactly(tuple("twin", key));
            assertThat(node.admin().purgeMatching(filter)).isOne();
        }
        assertThat(node.admin().purge("Twin ")).isZero();
        assertThat(node.admin().queues())
                .filteredOn(it -> queues.contains(it.name()))
                .extracting(QueueSummary::name, it -> it.stats().ready())
                .containsExactly(tuple("Twin", 5L), tuple("twin\u200B", 5L));
    }

    @Test
    void aNodeIsNotCalledDeadForTheTimeInWhichNoNodeCouldWrite(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.metrics.sample-interval=100ms"));
        await().until(() -> node.admin().nodes().size() == 1);
        long now = cluster.longs("SELECT seen_at FROM ${t}node").get(0);
        long minute = 60_000_000;
        cluster.update(
                "INSERT INTO ${t}node (name, started_at, seen_at, queues) VALUES ('slow to return', 1, ?, 'q')", now);
        cluster.update(
                "INSERT INTO ${t}node (name, started_at, seen_at, queues) VALUES ('long gone', 1, ?, 'q')",
                now - minute);

        cluster.update("UPDATE ${t}node SET seen_at = seen_at - ?", minute);
        await().until(() -> cluster.longs("SELECT max(seen_at) FROM ${t}node").get(0) >= now);

        assertThat(node.admin().nodes())
                .extracting(NodeSummary::name)
                .contains("slow to return")
                .doesNotContain("long gone");
        Instant duringIt = Instant.EPOCH.plus(now - minute / 2, ChronoUnit.MICROS);
        assertThat(node.admin().throughput(Duration.ofMinutes(30)))
                .filteredOn(step -> Duration.between(step.at(), duringIt).abs().toSeconds() < 10)
                .isNotEmpty()
                .noneMatch(Throughput::reported);
        assertThat(node.admin().throughput(Duration.ofMinutes(30)).get(0).reported())
                .isTrue();
    }

    @Test
    void findingsStartWithTheLargestBacklogAndSayHowManyAreLeftOut(Cluster cluster) {
        Node node = cluster.start(cluster.application().settings("txqueue.metrics.sample-interval=100ms"));
        IntStream.range(0, 26).forEach(i -> node.queue("orphan-" + i).send("job"));
        node.queue("unserved").sendAll(List.of("job", "job"));

        await().untilAsserted(() -> {
            List<Finding> found = node.bean(QueueHealth.class).findings().stream()
                    .filter(it -> it.kind() == Finding.Kind.NO_LISTENER)
                    .toList();
            assertThat(found).hasSize(21);
            assertThat(found.get(0).queue()).isEqualTo("unserved");
            assertThat(found.get(20).text()).contains("7 more");
        });
    }

    private static void kill(Node node, String queue, String... errors) {
        for (String error : errors) {
            node.queue(queue).send("job");
            node.bean(QueueReceiver.class)
                    .receive(queue, 1, Duration.ofHours(1))
                    .get(0)
                    .nack(error);
        }
    }
}
