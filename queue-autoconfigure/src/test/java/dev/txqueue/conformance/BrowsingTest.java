package dev.txqueue.conformance;

import static dev.txqueue.MessageState.BLOCKED;
import static dev.txqueue.MessageState.DEAD;
import static dev.txqueue.MessageState.DONE;
import static dev.txqueue.MessageState.READY;
import static dev.txqueue.MessageState.RUNNING;
import static dev.txqueue.MessageState.SCHEDULED;
import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.Attempt;
import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.Destination;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageSummary;
import dev.txqueue.Priority;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.Recorder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@OnEveryDatabase(beans = BrowsingTest.Listener.class, settings = "txqueue.queues.states.history-retention=1h")
class BrowsingTest {

    record Invoice(int number) {}

    static class Listener {

        @QueueListener("states")
        void on(String payload, Delivery delivery) throws InterruptedException {
            if (payload.equals("dies")) {
                throw new DeadLetterException("no");
            }
            delivery.log("began");
            delivery.progress(1, 3);
            if (payload.equals("runs")) {
                Recorder.runUntilStopped(delivery);
            }
        }
    }

    @Test
    void listsEachStateWithWhatIsKnownOfIt(Node node) {
        Destination queue = node.queue("states");
        long done = queue.header("tenant", "acme").send("ends").id();
        long dead = queue.orderingKey("k").send("dies").id();
        long blocked = queue.orderingKey("k").send("waits").id();
        long scheduled = queue.delay(Duration.ofHours(1)).send("later").id();
        long grouped = queue.group("g").delay(Duration.ofHours(1)).send("later").id();
        long running = queue.send("runs").id();
        MessageFilter all = MessageFilter.inQueue("states");

        // Until its listener has begun, a running message may still be handed back.
        await().until(() -> node.find(running).progress() != null);
        await().untilAsserted(
                        () -> assertThat(node.admin().browse(all, null, 50).messages())
                                .extracting(MessageSummary::id, MessageSummary::state)
                                .containsExactly(
                                        tuple(running, RUNNING),
                                        tuple(scheduled, SCHEDULED),
                                        tuple(blocked, BLOCKED),
                                        tuple(grouped, SCHEDULED),
                                        tuple(dead, DEAD),
                                        tuple(done, DONE)));
        assertThat(ids(node, all.withState(SCHEDULED), 1)).containsExactly(scheduled, grouped);
        assertThat(ids(node, all.withState(BLOCKED, DEAD), 1)).containsExactly(blocked, dead);
        assertThat(ids(node, all.withState(READY), 1)).isEmpty();
        assertThat(ids(node, all.withState(DONE).withHeader("tenant", "acme"), 1))
                .containsExactly(done);

        MessageDetails live = node.find(running);
        assertThat(live.progress()).isEqualTo(new MessageDetails.Progress(1, 3));
        assertThat(live.log()).extracting(MessageDetails.LogLine::text).containsExactly("began");
        assertThat(node.find(done).holder()).isNull();
        assertThat(node.find(done).deliveries())
                .extracting(Attempt::node, Attempt::error)
                .containsExactly(tuple(live.holder().node(), null));
        node.admin().cancel(running);
    }

    @Test
    void pagesGiveEveryMessageOnceInTheOrderInWhichTheyWouldRun(Node node) {
        Destination queue = node.queue("paged").header("test", "paged");
        List<Long> low = send(queue.priority(Priority.LOW), 7);
        List<Long> normal = send(queue, 1100);
        List<Long> high = send(queue.priority(Priority.HIGH), 5);
        List<Long> inOrder = Stream.of(high, normal, low).flatMap(List::stream).toList();

        assertThat(ids(node, MessageFilter.inQueue("paged"), 139)).isEqualTo(inOrder);
        assertThat(ids(node, MessageFilter.all().withHeader("test", "paged"), 500))
                .isEqualTo(inOrder.stream().sorted(Comparator.reverseOrder()).toList());
    }

    @Test
    void aFullLastPageHasNoCursor(Node node) {
        send(node.queue("exact"), 3);

        assertThat(node.admin().browse(MessageFilter.inQueue("exact"), null, 3).next())
                .isNull();
    }

    @Test
    void filtersByTypeAndByAnyKindOfKey(Node node) {
        Destination queue = node.queue("keys");
        long typed = queue.send(new Invoice(1)).id();
        List<Long> keyed = new ArrayList<>(send(queue.orderingKey("k"), 3));
        keyed.addAll(send(queue.group("k"), 3));
        keyed.add(queue.orderingKey("K").dedupKey("k").send("x").id());
        long twice = queue.orderingKey("both").dedupKey("both").send("x").id();
        queue.orderingKey("k ").send("x");
        MessageFilter all = MessageFilter.inQueue("keys");

        assertThat(ids(node, all.withType("Invoice"), 2)).containsExactly(typed);
        assertThat(ids(node, all.withKey("k"), 2)).containsExactlyInAnyOrderElementsOf(keyed);
        assertThat(ids(node, all.withKey("both"), 2)).containsExactly(twice);
    }

    @Test
    void headersMatchExactlyWhateverTheyContain(Node node) {
        List<String> values = List.of("acme", "ACME", "acme ", "%", "_cme", "", "\"t\":\"acme\"", "\\", "é😀\0\n");
        Destination queue = node.queue("headers");
        MessageFilter all = MessageFilter.inQueue("headers");
        for (String name : List.of("t", "%_\\\"é")) {
            Map<String, Long> sent = values.stream()
                    .collect(Collectors.toMap(
                            value -> value,
                            value -> queue.header(name, value).send("x").id()));
            sent.forEach((value, id) ->
                    assertThat(ids(node, all.withHeader(name, value), 5)).containsExactly(id));
        }
        long both = queue.header("t", "acme").header("region", "eu").send("x").id();

        assertThat(ids(node, all.withHeader("region", "eu").withHeader("t", "acme"), 5))
                .containsExactly(both);
    }

    @Test
    void refusesWhatMakesNoSense(Node node) {
        QueueAdmin admin = node.admin();
        MessageFilter all = MessageFilter.all();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin.browse(all, "1; DROP", 5))
                .withMessageContaining("cursor");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin.browse(all, "9-0-0-0-0", 5))
                .withMessageContaining("another filter");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin.browse(all, null, 501))
                .withMessageContaining("at most 500");
        assertThatIllegalArgumentException().isThrownBy(() -> admin.purge(null)).withMessageContaining("queue");
        assertThatIllegalArgumentException().isThrownBy(() -> all.withKey(null)).withMessageContaining("key");
        assertThatIllegalArgumentException().isThrownBy(all::withState).withMessageContaining("state");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> admin.throughput(Duration.ofDays(1)))
                .withMessageContaining("an hour");
    }

    private static List<Long> send(Destination destination, int count) {
        return destination.sendAll(Collections.nCopies(count, "x")).stream()
                .map(SendResult::id)
                .toList();
    }

    private static List<Long> ids(Node node, MessageFilter filter, int pageSize) {
        List<Long> ids = new ArrayList<>();
        String cursor = null;
        do {
            MessagePage page = node.admin().browse(filter, cursor, pageSize);
            assertThat(page.messages()).hasSizeLessThanOrEqualTo(pageSize);
            page.messages().forEach(message -> ids.add(message.id()));
            cursor = page.next();
        } while (cursor != null);
        return ids;
    }
}
