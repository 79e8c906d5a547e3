package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Destination;
import dev.txqueue.QueueListener;
import dev.txqueue.QueueStats;
import dev.txqueue.databases.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class OperatingApiTest {

    @AutoClose
    static final Server SERVER = Server.start(
            TestDatabase.create(),
            Server.OPEN_ON_LOOPBACK + "txqueue.defaults.retry.max-attempts=1 txqueue.metrics.sample-interval=2s",
            Listeners.class);

    private final Client api = SERVER.api();

    static class Listeners {
        final AtomicInteger runs = new AtomicInteger();

        @QueueListener(value = "yearly", cron = "0 0 0 29 2 *")
        void leapDay() {
            runs.incrementAndGet();
        }

        @QueueListener(value = "audit", topic = "orders")
        void audit(String event) {}
    }

    @Test
    void pagesThroughAFilter() {
        Destination queue = SERVER.outbox().queue("paged");
        queue.header("tenant", "other").sendAll(Collections.nCopies(3, "job"));
        List<String> wanted = queue.header("tenant", "acme").sendAll(Collections.nCopies(5, "job")).stream()
                .map(sent -> Long.toString(sent.id()))
                .toList();

        List<String> found = new ArrayList<>();
        String cursor = "";
        while (cursor != null) {
            JsonNode page = api.get("/messages?queue=paged&state=ready,dead&headerName=tenant&headerValue=acme&limit=2"
                            + cursor)
                    .ok();
            assertThat(page.get("messages").size()).isLessThanOrEqualTo(2);
            found.addAll(page.findValuesAsString("id"));
            cursor = page.get("next").isNull()
                    ? null
                    : "&cursor=" + page.get("next").asString();
        }

        assertThat(found).isEqualTo(wanted);
        assertThat(api.get("/messages/ids?queue=paged&headerName=tenant&headerValue=acme")
                        .ok()
                        .get("ids"))
                .map(JsonNode::stringValue)
                .isEqualTo(wanted);
        assertThat(api.get("/queues/stats?queue=paged").ok().get("ready").asInt())
                .isEqualTo(8);
    }

    @Test
    void runsNowAndCancels() {
        long id = SERVER.outbox()
                .queue("later")
                .delay(Duration.ofDays(1))
                .send("job")
                .id();

        api.post("/messages/" + id + "/run-now", "").ok();
        assertThat(api.get("/messages/" + id).ok().get("state").asString()).isEqualTo("ready");
        api.post("/messages/" + id + "/run-now", "").isProblem(404, "not delayed");
        api.post("/messages/" + id + "/redrive", "").isProblem(404, "not a dead letter");
        assertThat(api.post("/messages/" + id + "/cancel", "")
                        .ok()
                        .get("result")
                        .asString())
                .isEqualTo("cancelled");
        api.post("/messages/" + id + "/cancel", "").isProblem(404, "not waiting or running");
    }

    @Test
    void redrivesAndDiscardsOneAGroupOrAll() {
        List<Long> ids = List.of("Timeout", "Timeout", "Timeout", "Refused", "Refused", "Gone").stream()
                .map(error -> kill(SERVER.outbox().queue("letters"), "letters", error))
                .toList();
        JsonNode groups = api.get("/dead-letters/groups?queue=letters").ok();
        assertThat(groups.findValuesAsString("error")).containsExactly("Timeout", "Refused", "Gone");

        api.post("/messages/" + ids.get(0) + "/redrive", "").ok();
        api.post("/messages/" + ids.get(3) + "/discard", "").ok();
        assertThat(count(
                        "/dead-letters/redrive",
                        "{'queue': 'letters', 'errorGroup': '%s'}",
                        groups.at("/groups/0/id").asString()))
                .isEqualTo(2);
        assertThat(count("/dead-letters/discard", "{'queue': 'letters'}")).isEqualTo(2);

        assertThat(SERVER.admin().stats("letters"))
                .extracting(QueueStats::ready, QueueStats::dead)
                .containsExactly(3L, 0L);
    }

    @Test
    void showsTheKeyThatALetterHoldsBack() {
        Destination key = SERVER.outbox().queue("held").orderingKey("order-7");
        long id = kill(key, "held", "Refused");
        key.send("next");

        JsonNode held = api.get("/dead-letters/held-keys?queue=held").ok().at("/keys/0");

        assertThat(held.get("key").asString()).isEqualTo("order-7");
        assertThat(held.get("deadLetterId").stringValue()).isEqualTo(Long.toString(id));
        assertThat(held.get("waiting").asInt()).isOne();
        await().untilAsserted(() ->
                assertThat(api.get("/findings").ok().findValuesAsString("kind")).contains("held-key"));
    }

    @Test
    void aPurgeSparesDeadLettersUnlessItNamesThem() {
        kill(SERVER.outbox().queue("purged"), "purged", "Refused");
        SERVER.outbox().send("purged", "job");

        assertThat(count("/messages/purge", "{'queue': 'purged'}")).isOne();
        assertThat(SERVER.admin().stats("purged").dead()).isOne();
        assertThat(count("/messages/purge", "{'queue': 'purged', 'state': 'dead'}"))
                .isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                                      | Give 'queue'
            {'queue': 'spared', 'kye': 'one'}       | 'kye' is unknown
            {'queue': 'spared', 'key': null}        | 'key' must be left out
            {'queue': 'spared', 'key': ''}          | must not be null or empty
            {'queue': 'spared', 'ids': []}          | from 1 to 1000
            {'queue': 'spared', 'ids': null}        | 'ids' must be left out
            {'queue': 'spared', 'ids': [null]}      | must not be null
            {'queue': 'spared', 'ids': [1.5]}       | 'ids' must be
            {'queue': 'spared', 'state': ''}        | 'state' must be one of
            {'queue': 'spared', 'headerValue': 'x'} | 'headerName' is required
            {'queue': 'spared', 'errorGroup': 'x'}  | only dead letters
            """)
    void aMistakenFilterPurgesNothing(String filter, String detail) {
        long id = SERVER.outbox().send("spared", "job").id();

        api.post("/messages/purge", filter).isProblem(400, detail);

        assertThat(SERVER.admin().find(id)).isPresent();
    }

    @Test
    void pausesAndResumes() {
        SERVER.outbox().send("paused", "job");

        api.post("/queues/pause", "{'queue': 'paused', 'duration': '1h'}").ok();
        assertThat(api.post("/receive", "{'queue': 'paused'}").ok().get("messages"))
                .isEmpty();
        await().untilAsserted(() -> assertThat(api.get("/queues").ok().get("queues"))
                .filteredOn(queue -> queue.get("paused").asBoolean() && queue.hasNonNull("pausedUntil"))
                .extracting(queue -> queue.get("name").asString())
                .containsExactly("paused"));

        api.post("/queues/resume", "{'queue': 'paused'}").ok();
        assertThat(api.post("/receive", "{'queue': 'paused'}").ok().get("messages"))
                .hasSize(1);
    }

    @Test
    void showsAndOperatesTheCluster() {
        await().untilAsserted(() -> {
            assertThat(api.get("/nodes").ok().at("/nodes/0/queues").toString()).contains("audit", "yearly");
            assertThat(api.get("/schedules").ok().at("/schedules/0/nextRunAt").asString())
                    .contains("-02-2");
        });
        api.post("/schedules/run", "{'queue': 'yearly'}").ok();
        api.post("/schedules/run", "{'queue': 'audit'}").isProblem(404, "no schedule");
        await().until(() -> SERVER.context().getBean(Listeners.class).runs.get() == 1);
        assertThat(api.get("/throughput?queue=yearly&window=1m").ok().get("steps"))
                .hasSize(12);

        assertThat(api.get("/subscriptions").ok().findValuesAsString("topic")).containsExactly("orders");
        api.post("/subscriptions/remove", "{'topic': 'orders', 'queue': 'audit'}")
                .ok();
        assertThat(SERVER.admin().subscriptions()).isEmpty();
    }

    private long count(String path, String body, Object... values) {
        return api.post(path, body, values).ok().get("count").asLong();
    }

    private static long kill(Destination destination, String queue, String error) {
        long id = destination.send("job").id();
        SERVER.receiver().receive(queue, 1, Duration.ofHours(1)).get(0).nack(error);
        return id;
    }
}
