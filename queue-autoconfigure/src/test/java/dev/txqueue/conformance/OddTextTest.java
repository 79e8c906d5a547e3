package dev.txqueue.conformance;

import static dev.txqueue.conformance.fixture.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Attempt;
import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.Lease;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageType;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueReceiver;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Seen;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Any text comes back intact, or is refused by name. */
@OnEveryDatabase(beans = OddTextTest.Listeners.class, settings = "txqueue.defaults.retry.max-attempts=1")
class OddTextTest {

    private static final String ODD_QUEUE = "📬 \u202eשלום e\u0301 '\"\\,{NULL}";

    private static final List<String> PRINTABLE = List.of(
            "😀𝒳\udbff\udfff",
            "e\u0301\u0323",
            "\u1eb9\u0301",
            "\u202eשלום مرحبا",
            "\ufeffmarked",
            "a\u2028\u2029\u200b\u00a0z",
            "\ufffd\ufffe\uffff",
            "İıß",
            "'\"\\ ; -- ${t} :id ? %s {} %_",
            "{a,b}",
            "NULL");
    private static final List<String> CONTROLS = List.of("a\r\n\tz", "a\u0001\u001b\u007f\u0085z", " padded ");
    private static final String NUL = "a\0z";
    private static final List<String> HALVES = List.of("a\ud83d", "\ude00z", "\ude00\ud83d");

    private static final List<String> KEYS = join(PRINTABLE, CONTROLS);
    private static final List<String> UNICODE = join(KEYS, List.of(NUL, "", "\\u0000", "\""));
    private static final List<String> ANY = join(UNICODE, HALVES);

    @Test
    void asAPayload(Node node) {
        ANY.forEach(node.queue("text")::send);
        node.queue("text").sendAll(ANY);

        assertThat(node.seen().await("text", 2 * ANY.size())).containsExactlyInAnyOrderElementsOf(join(ANY, ANY));
    }

    @Test
    void insideAPayload(Node node) {
        List<Note> notes = ANY.stream()
                .map(text -> new Note(text, Map.of(HALVES.contains(text) ? "key" : text, text)))
                .toList();

        node.queue("notes").sendAll(notes);

        node.awaitDrained("notes");
        assertThat(node.admin().deadLetters("notes", 10))
                .extracting(DeadLetter::lastError)
                .isEmpty();
        assertThat(node.seen().on("notes")).containsExactlyInAnyOrderElementsOf(notes);
    }

    @Test
    void asACheckpointAndAReply(Node node) {
        String text = String.join("", ANY);

        assertThat(node.queue("echo").request(text, String.class, PATIENCE).join())
                .isEqualTo(text);
    }

    @Test
    void inHeaders(Node node) {
        Map<String, String> headers = new HashMap<>();
        PRINTABLE.forEach(name -> headers.put(name, name));
        UNICODE.forEach(value -> headers.put("h" + headers.size(), value));
        Destination queue = node.queue("headers");
        for (Map.Entry<String, String> header : headers.entrySet()) {
            queue = queue.header(header.getKey(), header.getValue());
        }

        queue.send("one");
        queue.sendAll(List.of("two", "three"));

        assertThat(node.seen().await("headers", 3)).containsOnly(headers);
    }

    @Test
    void inKeys(Node node) {
        Destination queue = node.queue("keys");
        for (String key : KEYS) {
            queue.orderingKey(key).sendAll(List.of("first", "second"));
            SendResult later =
                    queue.group(key).dedupKey(key).delay(Duration.ofHours(1)).send("later");

            assertThat(later.duplicate()).as("%s is new", key).isFalse();
            assertThat(queue.dedupKey(key).send("again")).isEqualTo(new SendResult(later.id(), true));
            assertThat(node.find(later.id()))
                    .extracting(MessageDetails::group, MessageDetails::dedupKey)
                    .containsOnly(key);
        }

        assertThat(node.seen().await("keys", 2 * KEYS.size())).containsExactlyInAnyOrderElementsOf(join(KEYS, KEYS));
        KEYS.forEach(key -> assertThat(node.outbox().cancel("keys", key)).isEqualTo(CancelResult.CANCELLED));
    }

    @Test
    void inGroupsThatTakeTurns(Node node) {
        List<String> groups = join(KEYS, List.of("😀".repeat(512)));
        groups.forEach(group -> node.queue("groups").group(group).sendAll(Collections.nCopies(9, group)));

        assertThat(node.bean(QueueReceiver.class).receive("groups", 1000, PATIENCE))
                .extracting(lease -> lease.payload(String.class))
                .containsExactlyInAnyOrderElementsOf(groups.stream()
                        .flatMap(group -> Collections.nCopies(8, group).stream())
                        .toList());
    }

    @Test
    void inNames(Node node) {
        PRINTABLE.forEach(name -> node.outbox().send(name, name));
        node.outbox().publish(ODD_QUEUE + "!", new OddlyNamed(1));

        for (String name : PRINTABLE) {
            assertThat(node.bean(QueueReceiver.class).receive(name, 10, PATIENCE))
                    .extracting(Lease::queue, lease -> lease.payload(String.class), Lease::ack)
                    .containsExactly(tuple(name, name, true));
        }
        assertThat(node.seen().await(ODD_QUEUE, 1)).containsExactly("型 😀 \"x\"");
    }

    @Test
    void whatCannotBeStoredIsRefusedByName(Node node) {
        Destination queue = node.queue("refused");
        node.transaction().executeWithoutResult(status -> {
            for (String key : join(HALVES, Arrays.asList(NUL, "", null))) {
                assertRefused("orderingKey", () -> queue.orderingKey(key));
                assertRefused("group", () -> queue.group(key));
                assertRefused("dedupKey", () -> queue.dedupKey(key));
                assertRefused("dedupKey", () -> node.outbox().cancel("refused", key));
            }
            for (String name : join(join(HALVES, CONTROLS), Arrays.asList(NUL, "", " ", null))) {
                assertRefused("queue's name", () -> node.outbox().send(name, "x"));
                assertRefused("topic's name", () -> node.outbox().publish(name, "x"));
                assertRefused("header's name", () -> queue.header(name, "x"));
            }
            for (String value : join(HALVES, Collections.singletonList(null))) {
                assertRefused("'tenant'", () -> queue.header("tenant", value));
            }
            HALVES.forEach(key -> assertRefused("surrogate", () -> queue.send(Map.of(key, "x"))));
            queue.send("the transaction is still usable");
        });

        assertThat(node.stats("refused").ready()).isOne();
    }

    @Test
    void inAnExceptionAndALogLine(Node node) {
        String unicode = String.join("|", KEYS);
        long id = node.queue("failures").send(unicode + NUL + HALVES.get(0)).id();

        DeadLetter letter = node.awaitLetter("failures");

        String stored = unicode + "a\ufffdza\ufffd";
        assertThat(letter.lastError()).isEqualTo("java.io.IOException: " + stored);
        assertThat(letter.errors())
                .singleElement()
                .extracting(Attempt::error)
                .asString()
                .contains(stored);
        assertThat(node.find(id).log()).extracting(MessageDetails.LogLine::text).containsExactly(stored);
    }

    @Test
    void anExceptionThatCannotBePrintedIsStillRecorded(Node node) {
        node.queue("unprintable").sendAll(List.of("endless", "circular", "broken"));

        node.awaitDrained("unprintable");

        assertThat(node.admin().deadLetters("unprintable", 10))
                .extracting(DeadLetter::lastError)
                .satisfiesExactly(
                        error -> assertThat(error)
                                .startsWith("java.io.IOException: 😀😀")
                                .endsWith("😀"),
                        error -> assertThat(error).isEqualTo("java.io.IOException: outer"),
                        error -> assertThat(error).isEqualTo(BrokenException.class.getName()));
    }

    private static void assertRefused(String what, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(what);
    }

    private static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    record Note(String text, Map<String, String> labels) {}

    @MessageType("型 😀 \"x\"")
    record OddlyNamed(int number) {}

    @SuppressWarnings("serial")
    static final class BrokenException extends Exception {

        @Override
        public String getMessage() {
            throw new IllegalStateException("no message");
        }
    }

    record Listeners(Seen seen) {

        @QueueListener("text")
        void text(String text) {
            seen.add("text", text);
        }

        @QueueListener("notes")
        void note(Note note) {
            seen.add("notes", note);
        }

        @QueueListener("echo")
        String echo(String text, Delivery delivery) {
            delivery.checkpoint(text);
            return delivery.lastCheckpoint(String.class).orElseThrow();
        }

        @QueueListener("headers")
        void headers(Delivery delivery) {
            seen.add("headers", delivery.headers());
        }

        @QueueListener("keys")
        void keys(Delivery delivery) {
            seen.add("keys", delivery.orderingKey());
        }

        @QueueListener(value = ODD_QUEUE, topic = ODD_QUEUE + "!")
        void oddlyNamed(OddlyNamed payload, Delivery delivery) {
            seen.add(delivery.queue(), delivery.type());
        }

        @QueueListener("failures")
        void fail(String text, Delivery delivery) throws IOException {
            delivery.log(text);
            throw new IOException(text);
        }

        @QueueListener("unprintable")
        void failOddly(String how) throws Exception {
            if (how.equals("circular")) {
                IOException outer = new IOException("outer");
                outer.initCause(new IOException("inner", outer));
                throw outer;
            }
            throw how.equals("endless") ? new IOException("😀".repeat(20_000)) : new BrokenException();
        }
    }
}
