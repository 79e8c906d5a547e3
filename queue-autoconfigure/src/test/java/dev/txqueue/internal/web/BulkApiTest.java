package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.QueueListener;
import dev.txqueue.databases.TestDatabase;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Batches, debounce, groups, replaying, moving and searching. */
class BulkApiTest {

    private static final String VIEWER = "viewer-0123456789abcdef01234567";
    private static final String ADMIN = "admin-0123456789abcdef01234567";

    @AutoClose
    static final Server SERVER = Server.start(
            TestDatabase.create(),
            Server.BOTH_ON + "txqueue.defaults.history-retention=1h txqueue.web.access.tokens.viewer.rights=view"
                    + " txqueue.web.access.tokens.viewer.secret=" + VIEWER
                    + " txqueue.web.access.tokens.admin.rights=view,payloads,act txqueue.web.access.tokens.admin.secret="
                    + ADMIN,
            Greeter.class);

    private final Client api = SERVER.api().bearing(ADMIN);
    private final Client viewer = SERVER.api().bearing(VIEWER);

    static class Greeter {
        @QueueListener("greetings")
        String greet(Integer number) {
            return "private " + number;
        }
    }

    @Test
    void aBatchHasOptionsForEachMessageAndKeepsEveryDigit() {
        JsonNode results = api.post("/messages/batch", """
                {'queue': 'batch', 'messages': [
                  {'payload': {'n': 1.10, 'in': [{}]}, 'dedupKey': 'k', 'headers': {'h': 'v'}},
                  {'payload': 2, 'dedupKey': 'k'},
                  {'payloadBase64': '/w==', 'debounceKey': 'd', 'quiet': '1h', 'longestWait': '2h'}]}""").ok().get("results");

        assertThat(results.valueStream().map(it -> it.get("duplicate").asBoolean()))
                .containsExactly(false, true, false);
        JsonNode first = api.get("/messages/by-key?queue=batch&key=k").ok();
        assertThat(first.get("payloadText").asString()).isEqualTo("{\"n\": 1.10, \"in\": [{}]}");
        assertThat(first.at("/headers/h").asString()).isEqualTo("v");
        JsonNode debounced = api.get("/messages/by-key?queue=batch&key=d").ok();
        assertThat(debounced.get("debounceKey").asString()).isEqualTo("d");
        assertThat(debounced.get("id")).isEqualTo(results.at("/2/id"));
        assertThat(debounced.get("state").asString()).isEqualTo("scheduled");
    }

    @Test
    void aBadMessageIsNamedAndNoneIsSent() {
        Map.of(
                        "{'payload': 1, 'delai': '1s'}",
                        "In messages[1]: 'delai' is unknown",
                        "{'payload': 1, 'delay': 5}",
                        "In messages[1]: 'delay' must be",
                        "{}",
                        "In messages[1]: Give exactly one of 'payload'",
                        "{'payload': 1, 'debounceKey': 'd'}",
                        "In messages[1]: 'quiet' is required",
                        "{'payload': 1, 'debounceKey': 'd', 'quiet': '1s', 'group': 'g'}",
                        "In messages[1]: debounce conflicts",
                        "7",
                        "an array of at most 1000 objects",
                        String.join(",", Collections.nCopies(1000, "{'payload': 1}")),
                        "an array of at most 1000 objects")
                .forEach((bad, detail) -> api.post(
                                "/messages/batch", "{'queue': 'refused', 'messages': [{'payload': 0}, " + bad + "]}")
                        .isProblem(400, detail));
        api.post("/messages/batch", "{'queue': 'refused', 'messages': {}}").isProblem(400, "an array");
        api.post("/messages", "{'queue': 'refused', 'payload': 1, 'quiet': '1s'}")
                .isProblem(400, "'debounceKey' is required");

        assertThat(count("queue=refused")).isZero();
    }

    @Test
    void leasesAreSettledTogetherAndANackMayNameItsWait() {
        SERVER.outbox().queue("settled").sendAll(List.of(1, 2, 3));
        JsonNode leases =
                api.post("/receive", "{'queue': 'settled', 'max': 3}").ok().get("messages");
        List<String> receipts =
                leases.valueStream().map(it -> it.get("receipt").asString()).toList();
        api.post("/nack", "{'receipt': '%s', 'retryAfter': '3h'}", receipts.get(0))
                .ok();

        JsonNode answer = api.post(
                        "/settle",
                        "{'ack': ['%s', '%s'], 'nack': [{'receipt': '%s', 'error': 'busy', 'retryAfter': '3h'}]}",
                        receipts.toArray())
                .ok();

        assertThat(answer.get("lost").valueStream().map(JsonNode::asString)).containsExactly(receipts.get(0));
        assertThat(count("queue=settled&state=done")).isOne();
        assertThat(count("queue=settled&contains=busy")).isOne();
        assertThat(SERVER.admin()
                        .browse(MessageFilter.inQueue("settled").withState(MessageState.SCHEDULED), null, 9)
                        .messages())
                .hasSize(2)
                .allMatch(
                        message -> message.dueAt().isAfter(message.enqueuedAt().plus(Duration.ofHours(3))));
        api.post("/settle", "{'ack': ['nonsense']}").isProblem(400, "receipt");
        api.post("/settle", "{'ack': [null]}").isProblem(400, "receipt");
    }

    @Test
    void aGroupIsPausedListedAndResumed() {
        api.post("/messages", "{'queue': 'grouped', 'payload': 1, 'group': 'a'}")
                .ok();
        api.post("/groups/pause", "{'queue': 'grouped', 'group': 'a'}").ok();
        api.post("/groups/pause", "{'queue': 'grouped', 'group': 'b', 'duration': '1h'}")
                .ok();

        assertThat(api.get("/groups/limited?queue=grouped")
                        .ok()
                        .get("groups")
                        .valueStream()
                        .toList())
                .extracting(
                        it -> it.get("group").asString(),
                        it -> it.get("pausedUntil").isNull())
                .containsExactly(tuple("a", true), tuple("b", false));
        assertThat(api.get("/groups/limited?queue=grouped&after=a").ok().get("groups"))
                .hasSize(1);
        assertThat(api.post("/receive", "{'queue': 'grouped'}").ok().get("messages"))
                .isEmpty();
        api.post("/groups/resume", "{'queue': 'grouped', 'group': 'a'}").ok();
        assertThat(api.post("/receive", "{'queue': 'grouped'}").ok().get("messages"))
                .hasSize(1);
    }

    @Test
    void historyShowsItsResultOnlyWithThePayloadRightAndIsReplayed() {
        long id = SERVER.outbox().queue("greetings").dedupKey("k").send(7).id();
        await().until(() -> count("queue=greetings&state=done") == 1);

        assertThat(api.get("/messages/" + id).ok().get("resultText").asString()).isEqualTo("\"private 7\"");
        assertThat(viewer.get("/messages/by-key?queue=greetings&key=k").ok().toString())
                .doesNotContain("private");
        viewer.get("/messages?contains=7").isProblem(403, "'payloads'");
        api.get("/messages/by-key?queue=greetings&key=other").isProblem(404, "no message");

        assertThat(api.post("/messages/" + id + "/replay", "{}").ok().get("id").asLong())
                .isGreaterThan(id);
        await().until(() -> count("queue=greetings&state=done") == 2);
        assertThat(api.post("/messages/replay", "{'queue': 'greetings', 'endedFrom': '2020-01-01T00:00:00Z'}")
                        .ok()
                        .get("count")
                        .asInt())
                .isEqualTo(2);
        api.post("/messages/999999/replay", "{}").isProblem(404, "not in history");
        api.post("/messages/replay", "{}").isProblem(400, "Give 'queue'");
    }

    @Test
    void whatMatchesIsMoved() {
        SERVER.outbox().queue("from").header("tenant", "a").send(1);
        SERVER.outbox().queue("from").send(2);

        assertThat(api.post("/messages/move", "{'queue': 'from', 'hasHeader': 'tenant', 'to': 'to'}")
                        .ok()
                        .get("count")
                        .asInt())
                .isOne();

        assertThat(viewer.get("/messages?queue=to&hasHeader=tenant&sentFrom=2020-01-01T00:00:00Z")
                        .ok()
                        .get("messages"))
                .hasSize(1);
        assertThat(count("queue=to&sentUntil=2020-01-01T00:00:00Z")).isZero();
        api.post("/messages/move", "{'queue': 'from'}").isProblem(400, "'to' is required");
        api.post("/messages/move", "{'hasHeader': 'tenant', 'to': 'to'}").isProblem(400, "Give 'queue'");
    }

    private int count(String query) {
        return api.get("/messages?" + query).ok().get("messages").size();
    }
}
