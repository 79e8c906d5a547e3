package dev.txqueue.wiring;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.txqueue.CallResult;
import dev.txqueue.MessageFilter;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.conformance.fixture.Application;
import dev.txqueue.conformance.fixture.Flow;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.databases.Slow;
import dev.txqueue.databases.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Large payloads, in a JVM of its own with a heap of 128 MB. */
@Slow
class SmallHeapTest {

    private static final int QUEUES = 20;
    private static final int MEGABYTE = 1 << 20;

    @Test
    void oneLargeMessageOnEachOfManyQueuesDrains() throws Exception {
        TestDatabase database = TestDatabase.create();
        try (Node sender = Application.on(database).start()) {
            IntStream.range(0, QUEUES).forEach(i -> sender.outbox().send("q" + i, "x".repeat(5 * MEGABYTE)));

            runInSmallHeap("drain", database);

            assertThat(sender.admin().browse(MessageFilter.all(), null, 1).messages())
                    .isEmpty();
        }
    }

    @Test
    void aBulkSendLargerThanTheHeapIsStoredWholeOrNotAtAll() throws Exception {
        TestDatabase database = TestDatabase.create();

        runInSmallHeap("send", database);

        assertThat(database.jdbc()
                        .sql("SELECT queue || count(*) FROM txqueue.message GROUP BY queue")
                        .query(String.class)
                        .list())
                .containsExactlyInAnyOrder("whole200", "after1");
    }

    @Test
    void theLargestCallAllEnds() throws Exception {
        runInSmallHeap("call", TestDatabase.create());
    }

    private static void callAll(Application application) {
        var flow = new Flow(null);
        try (Node node = application.beans(flow).start()) {
            List<String> payloads = IntStream.range(0, Workflow.MAX_CALLS)
                    .mapToObj(i -> "call " + i)
                    .toList();
            flow.method = (payload, it) -> it.callAll("all", node.queue("callee"), payloads, String.class);
            node.outbox().send("flow", "x");
            await().atMost(Duration.ofMinutes(5)).until(() -> !flow.results.isEmpty());
            node.awaitDrained("flow");
            assertThat(flow.results.get(0))
                    .isEqualTo(payloads.stream()
                            .map(it -> new CallResult<>(it.toUpperCase(Locale.ROOT), null))
                            .toList());
        }
    }

    private static void runInSmallHeap(String task, TestDatabase database) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeapTest.class.getName(),
                task));
        command.addAll(List.of(database.url(), database.username(), database.password()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    public static void main(String[] arguments) {
        Application application = Application.on(new TestDatabase(arguments[1], arguments[2], arguments[3]));
        if (arguments[0].equals("call")) {
            callAll(application);
            return;
        }
        try (Node node = (arguments[0].equals("drain") ? application.beans(Listeners.class) : application).start()) {
            if (arguments[0].equals("drain")) {
                IntStream.range(0, QUEUES).forEach(i -> node.awaitDrained("q" + i));
                return;
            }
            node.queue("whole").sendAll(madeLazily(200, i -> MEGABYTE));
            node.transaction().executeWithoutResult(open -> {
                assertThatIllegalArgumentException()
                        .isThrownBy(() ->
                                node.queue("refused").sendAll(madeLazily(30, i -> i < 29 ? MEGABYTE : 9 * MEGABYTE)));
                node.outbox().send("after", "The transaction is still usable");
            });
        }
    }

    private static List<byte[]> madeLazily(int count, IntFunction<Integer> size) {
        return new AbstractList<>() {
            @Override
            public byte[] get(int index) {
                return new byte[size.apply(index)];
            }

            @Override
            public int size() {
                return count;
            }
        };
    }

    static class Listeners {

        @QueueListener("q0")
        void on0(String payload) {}

        @QueueListener("q1")
        void on1(String payload) {}

        @QueueListener("q2")
        void on2(String payload) {}

        @QueueListener("q3")
        void on3(String payload) {}

        @QueueListener("q4")
        void on4(String payload) {}

        @QueueListener("q5")
        void on5(String payload) {}

        @QueueListener("q6")
        void on6(String payload) {}

        @QueueListener("q7")
        void on7(String payload) {}

        @QueueListener("q8")
        void on8(String payload) {}

        @QueueListener("q9")
        void on9(String payload) {}

        @QueueListener("q10")
        void on10(String payload) {}

        @QueueListener("q11")
        void on11(String payload) {}

        @QueueListener("q12")
        void on12(String payload) {}

        @QueueListener("q13")
        void on13(String payload) {}

        @QueueListener("q14")
        void on14(String payload) {}

        @QueueListener("q15")
        void on15(String payload) {}

        @QueueListener("q16")
        void on16(String payload) {}

        @QueueListener("q17")
        void on17(String payload) {}

        @QueueListener("q18")
        void on18(String payload) {}

        @QueueListener("q19")
        void on19(String payload) {}
    }
}
