package dev.txqueue.postgres;

import static dev.txqueue.conformance.fixture.Patience.await;
import static dev.txqueue.conformance.fixture.Patience.awaitSteady;
import static dev.txqueue.conformance.fixture.Patience.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterListener;
import dev.txqueue.MessageDetails;
import dev.txqueue.Priority;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueListener;
import dev.txqueue.SendResult;
import dev.txqueue.Throughput;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Recorder;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.conformance.fixture.Variant;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Isolation;

/** The function {@code txqueue.send}. The manual's examples of it run in {@code ExamplesTest}, beside a custom codec. */
@Execution(ExecutionMode.CONCURRENT)
class SqlSendTest {

    private static Cluster cluster;
    private static Node node;

    @BeforeAll
    static void start() {
        cluster = Variant.POSTGRESQL.cluster();
        node = cluster.start(cluster.application()
                .beans(Listeners.class)
                .settings("txqueue.max-payload-size=1KB", "txqueue.queues.brief.dedup-window=1ms"));
    }

    @AfterAll
    static void stop() throws SQLException {
        cluster.close();
    }

    @Test
    void itStoresWhatJavaStores() {
        long fromJava = node.queue("java")
                .at(Instant.parse("2999-01-02T03:04:05Z"))
                .ttl(Duration.ofHours(1))
                .priority(Priority.HIGH)
                .group("acme")
                .dedupKey("k")
                .header("tenant", "Grüße \"🎉\"")
                .send(new Order(17))
                .id();
        long fromSql = send("""
                'sql', '{"id":17}', type => 'Order', at => '2999-01-02T03:04:05Z', ttl => '1 hour', priority => 'high',
                group_key => 'acme', dedup_key => 'k', headers => '{"tenant": "Grüße \\"🎉\\""}'""").id();

        assertThat(node.find(fromSql))
                .usingRecursiveComparison()
                .ignoringFields("id", "queue", "enqueuedAt")
                .isEqualTo(node.find(fromJava));
        assertThat(node.queue("sql").dedupKey("k").send("again")).isEqualTo(new SendResult(fromSql, true));
        assertThat(send("'java', '1', dedup_key => 'k'")).isEqualTo(new SendResult(fromJava, true));
    }

    @Test
    void itDelaysAndMarksAtMostOnce() {
        MessageDetails delayed =
                node.find(send("'delayed', '1', delay => '90 minutes'").id());
        assertThat(delayed.dueAt()).isEqualTo(delayed.enqueuedAt().plus(Duration.ofMinutes(90)));

        send("'failing', '1', at_most_once => true");
        assertThat(node.awaitLetter("failing").attempts()).isEqualTo(1);
    }

    @Test
    void aTriggerPublishesInOrderAndInItsTransaction() {
        JdbcClient jdbc = jdbc();
        node.transaction().executeWithoutResult(status -> {
            jdbc.sql("""
                    CREATE TEMPORARY TABLE orders (id int) ON COMMIT DROP;
                    CREATE FUNCTION pg_temp.announce() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                        PERFORM txqueue.send(topic => 'orders', type => 'Order', payload => to_json(NEW)::text, ordering_key => 'k');
                        RETURN NULL;
                    END $$;
                    CREATE TRIGGER announce AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION pg_temp.announce();
                    INSERT INTO orders VALUES (1), (2);
                    SAVEPOINT doubt;
                    INSERT INTO orders VALUES (0);
                    ROLLBACK TO doubt;
                    INSERT INTO orders VALUES (3)""").update();
        });
        assertThat(List.of("billing", "warehouse"))
                .allSatisfy(queue -> assertThat(node.seen().await(queue, 3))
                        .containsExactly(new Order(1), new Order(2), new Order(3)));
    }

    @Test
    void aPublishWithNoSubscriberIsADeadLetter() {
        send("topic => 'unheard', type => 'Order', payload => '{\"id\": 1}'");
        assertThat(node.awaitLetter("unheard").reason()).isEqualTo(DeadLetter.Reason.NO_SUBSCRIBER);
        assertThat(node.seen().await("unheard", 1)).containsExactly(new Order(1));
    }

    @Test
    void itKeepsToTheQueuesDedupWindow() {
        send("'brief', '1', dedup_key => 'k'");
        send("'lasting', '1', dedup_key => 'k'");
        await().until(() -> !send("'brief', '1', dedup_key => 'k'").duplicate());
        assertThat(send("'lasting', '1', dedup_key => 'k'").duplicate()).isTrue();
    }

    @Test
    void underOneSnapshotAKeyThatMayHaveRunOutIsNeverCalledADuplicate() {
        assertThatThrownBy(() -> node.transaction(Isolation.REPEATABLE_READ).executeWithoutResult(open -> {
                    send("'brief', '1', dedup_key => 'takes the snapshot'");
                    inBackground(() -> node.transaction().execute(other -> {
                                send("'lasting', '1', dedup_key => 'newer'");
                                send("'brief', '1', dedup_key => 'newer'");
                                // Keeps upkeep from deleting the row. The snapshot hides its time anyway.
                                return jdbc().sql(
                                                "UPDATE txqueue.dedup SET expires_at = 9e15 WHERE dedup_key = 'newer'")
                                        .update();
                            }))
                            .join();
                    await().until(() -> jdbc().sql("SELECT clock_timestamp() - now() > '2 ms'")
                            .query(Boolean.class)
                            .single());
                    assertThat(send("'lasting', '1', dedup_key => 'newer'").duplicate())
                            .isTrue();
                    send("'brief', '1', dedup_key => 'newer'");
                }))
                .isInstanceOf(ConcurrencyFailureException.class)
                .hasMessageContaining("dedup-window");
    }

    @Test
    void aQueuesLimitsFollowItsListenerAndNotOtherApplications() throws SQLException {
        try (Cluster own = Variant.POSTGRESQL.cluster()) {
            Supplier<Boolean> isDuplicate = () -> own.database()
                    .jdbc()
                    .sql("SELECT duplicate FROM txqueue.send('q', '1', dedup_key => 'k')")
                    .query(Boolean.class)
                    .single();
            own.start(new Recorder(), "dedup-window=1ms").close();
            own.start();
            isDuplicate.get();
            await().until(() -> !isDuplicate.get());

            own.start(new Recorder());
            await().until(() -> !isDuplicate.get());
            awaitSteady().until(isDuplicate::get);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            payload => '1'                                              | either queue or topic
            'q', '1', topic => 't'                                      | either queue or topic
            'q'                                                         | payload must not be null
            'q', '1', type => ''                                        | type must not be empty
            'q', '{oops'                                                | json
            'q', '1', priority => 'urgent'                              | priority must be
            'q', '1', headers => '[]'                                   | headers must be
            """)
    void aBadArgumentIsNamed(String arguments, String cause) {
        assertThatThrownBy(() -> send(arguments)).rootCause().hasMessageContaining(cause);
    }

    @Test
    void itsSendsAreCountedOnceBeforeAndAfterANodeHasCollectedThem() throws SQLException {
        try (Cluster own = Variant.POSTGRESQL.cluster()) {
            QueueAdmin admin = own.start(own.application().settings("txqueue.metrics.sample-interval=1h"))
                    .admin();
            own.longs("SELECT id FROM generate_series(1, 5000) n, ${t}send('counted', n::text)");
            own.longs("SELECT id FROM generate_series(1, 3) n, ${t}send('other', n::text, dedup_key => 'once')");
            Duration window = Duration.ofMinutes(10);
            Callable<List<Long>> sent = () -> Stream.of(admin.throughput("counted", window), admin.throughput(window))
                    .map(steps -> steps.stream().mapToLong(Throughput::sent).sum())
                    .toList();
            await().until(sent, List.of(5000L, 5001L)::equals);

            own.start(own.application().settings("txqueue.metrics.sample-interval=100ms"));
            await().until(() -> own.rows("sql_send") == 0);
            await().until(sent, List.of(5000L, 5001L)::equals);
        }
    }

    private static SendResult send(String arguments) {
        return jdbc().sql("SELECT id, duplicate FROM txqueue.send(" + arguments + ")")
                .query(SendResult.class)
                .single();
    }

    private static JdbcClient jdbc() {
        return JdbcClient.create(node.bean(DataSource.class));
    }

    record Order(int id) {}

    record Listeners(Seen seen) {
        @QueueListener("failing")
        void fail() {
            throw new IllegalStateException("failure");
        }

        @DeadLetterListener("unheard")
        void unheard(Order order) {
            seen.add("unheard", order);
        }

        @QueueListener(value = "billing", topic = "orders")
        void bill(Order order) {
            seen.add("billing", order);
        }

        @QueueListener(value = "warehouse", topic = "orders")
        void pack(Order order) {
            seen.add("warehouse", order);
        }
    }
}
