package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDatabase
class ReplayTest {

    @Test
    void aReplayHasANewIdAndNoDedupKeyButAllElse(Cluster cluster) {
        Recorder recorder = new Recorder();
        Node node = cluster.start(recorder, "history-retention=1h");
        long id = node.queue("q")
                .priority(Priority.HIGH)
                .orderingKey("k")
                .dedupKey("d")
                .header("h", "v")
                .send("a")
                .id();
        long waiting = node.queue("q").delay(Duration.ofHours(1)).send("b").id();
        await().until(() -> node.find(id).state() == MessageState.DONE);

        long again = node.admin().replay(id).orElseThrow().id();

        assertThat(recorder.awaitSeen(2)).containsExactly("a", "a");
        assertThat(again).isGreaterThan(waiting);
        assertThat(node.find(again))
                .extracting(
                        MessageDetails::priority,
                        MessageDetails::orderingKey,
                        MessageDetails::dedupKey,
                        MessageDetails::headers)
                .containsExactly(Priority.HIGH, "k", null, Map.of("h", "v"));
        assertThat(node.admin().replay(waiting)).isEmpty();
        cluster.update("UPDATE ${t}history SET keep_until = 1 WHERE id = ?", id);
        assertThat(node.admin().replay(id)).isEmpty();
    }

    @Test
    void whatMatchesIsReplayedOnceAndOldestFirst(Cluster cluster) {
        Node node = cluster.start(new Recorder(), "history-retention=1h");
        List<String> payloads = IntStream.range(0, 1100).mapToObj(n -> "m" + n).toList();
        node.queue("q").header("replay", "yes").sendAll(payloads);
        long other = node.queue("q").send("other").id();
        node.awaitDrained("q");

        assertThat(node.admin().replayMatching(MessageFilter.inQueue("q").withHeader("replay")))
                .isEqualTo(1100);

        node.awaitDrained("q");
        List<Long> ids = cluster.longs("SELECT id FROM ${t}history WHERE id > " + other + " ORDER BY id");
        assertThat(ids).hasSize(1100);
        for (int place : List.of(0, 499, 500, 1099)) {
            assertThat(node.find(ids.get(place)).payload()).isEqualTo("\"m" + place + "\"");
        }
        assertThat(node.admin().replayMatching(MessageFilter.all().withIds(List.of(other))))
                .isOne();
        assertThat(node.admin().replayMatching(MessageFilter.all().withText("m1099")))
                .isEqualTo(2);
        assertThat(node.admin().replayMatching(MessageFilter.all().withState(MessageState.DEAD)))
                .isZero();
    }
}
