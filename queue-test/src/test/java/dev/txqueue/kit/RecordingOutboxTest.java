package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.RequestFailedException;
import dev.txqueue.SendResult;
import dev.txqueue.TimeToLive;
import dev.txqueue.kit.Office.Shred;
import dev.txqueue.kit.Office.Work;
import dev.txqueue.kit.Office.Write;
import dev.txqueue.test.RecordingOutbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RecordingOutboxTest {

    /** It has no equals. */
    @TimeToLive("10s")
    static class Tick {
        public List<String> symbols = new ArrayList<>(List.of("A"));
    }

    record Unwritable() {
        public String getBroken() {
            throw new IllegalStateException("broken");
        }
    }

    private final RecordingOutbox outbox = new RecordingOutbox();

    @Test
    void keepsPayloadsAsTheyWereWhenSent() {
        Tick tick = new Tick();
        outbox.send("ticks", tick);
        tick.symbols.add("B");

        assertThat(outbox).hasSent("ticks", new Tick()).withTtl(Duration.ofSeconds(10));
        assertThatThrownBy(() -> assertThat(outbox).hasSent("ticks", tick)).isInstanceOf(AssertionError.class);
    }

    @Test
    void picksPayloadsByTypeName() {
        outbox.topic("office")
                .sendAll(List.of(new Write("a"), new Shred("a"), new TreeMap<>(Map.of("x", 1, "y", 2)), "text"));

        assertThat(outbox.sent("office", Shred.class)).containsExactly(new Shred("a"));
        assertThat(outbox.sent("office", Work.class)).containsExactly(new Write("a"), new Shred("a"));
        assertThat(outbox.sent("office", JsonNode.class)).hasSize(4);
        assertThat(outbox.sent()).allMatch(message -> message.isTopic());
        assertThat(outbox).hasSent("office", "text");
        assertThat(outbox).hasSent("office", new TreeMap<>(Map.of("x", 1, "y", 2)).descendingMap());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.sent("office", Runnable.class))
                .withMessageContaining("sealed");
    }

    @Test
    void aNamesakeIsNotWhatWasSent() {
        record Shred(int pages) {}
        outbox.send("office", new Office.Shred("a"));

        assertThat(outbox.sent("office", Shred.class)).isEmpty();
    }

    @Test
    void honoursDedupKeysAndCancels() {
        Destination keyed = outbox.queue("notes").dedupKey("k");
        long id = keyed.send("first").id();

        assertThat(keyed.send("second")).isEqualTo(new SendResult(id, true));
        assertThat(outbox.cancel("other", "k")).isEqualTo(CancelResult.NOT_FOUND);
        assertThat(outbox.cancel("notes", "k")).isEqualTo(CancelResult.CANCELLED);
        keyed.send("third");
        assertThat(outbox).hasSentExactly("notes", "third");
    }

    @Test
    void listsEveryDebouncedMessageUntilItsKeyIsCancelled() {
        Duration quiet = Duration.ofSeconds(5);
        outbox.queue("notes")
                .sendAll(List.of("a1", "b1", "a2"), (to, line) -> to.debounce(line.substring(0, 1), quiet));

        assertThat(outbox)
                .hasSentExactly("notes", "a1", "b1", "a2")
                .hasSent("notes", "a2")
                .withDebounce("a", quiet, Duration.ofSeconds(50));
        assertThatThrownBy(() -> assertThat(outbox).hasSent("notes", "b1").withDebounceKey("a"))
                .hasMessageContainingAll("Expected debounceKey=a", "debounceKey=b");
        assertThat(outbox.cancel("notes", "a")).isEqualTo(CancelResult.CANCELLED);
        assertThat(outbox).hasSentExactly("notes", "b1");
    }

    @Test
    void refusesWhatTheRealOutboxRefuses() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.send("notes ", "a"))
                .withMessageContaining("white space");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.queue("notes").orderingKey("a").group("b"))
                .withMessageContaining("conflict");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.send("notes", new byte[(8 << 20) + 1]))
                .withMessageContaining("over the limit");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.queue("notes").sendAll(List.of("a", new Unwritable())))
                .withMessageContaining("cannot be encoded");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.cancel("notes", ""))
                .withMessageContaining("dedupKey");
        assertThat(outbox).hasSentNothing();
    }

    @Test
    void answersRequestsAsTold() {
        Duration timeout = Duration.ofMillis(1);
        outbox.answer("lengths", request -> request.payload(Write.class).line().length());

        assertThat(outbox.queue("lengths").request(new Write("four"), Long.class, timeout))
                .isCompletedWithValue(4L);
        assertThatThrownBy(outbox.queue("lengths").request(new Shred("a"), Long.class, timeout)::join)
                .hasCauseInstanceOf(RequestFailedException.class);
        assertThatThrownBy(outbox.queue("other").request("a", Long.class, timeout)::join)
                .hasCauseInstanceOf(TimeoutException.class);
    }
}
