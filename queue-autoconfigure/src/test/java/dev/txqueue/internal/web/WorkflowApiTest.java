package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Outbox;
import dev.txqueue.QueueListener;
import dev.txqueue.Workflow;
import dev.txqueue.databases.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class WorkflowApiTest {

    private static final String VIEWER = "a-secret-that-is-long-enough-for-a-token";

    @AutoClose
    static final Server SERVER = Server.start(
            TestDatabase.create(),
            Server.OPEN_ON_LOOPBACK + "txqueue.web.access.tokens.viewer.secret=" + VIEWER
                    + " txqueue.web.access.tokens.viewer.rights=view",
            Approvals.class);

    private final Client api = SERVER.api();

    record Approval(String by) {}

    record Approvals(Outbox outbox) {
        @QueueListener("approvals")
        void run(String order, Workflow flow) {
            Approval approval = flow.awaitSignal("approved", Approval.class, Duration.ofDays(1))
                    .orElseThrow();
            flow.callAll("tell", outbox.queue("echo"), List.of(approval.by(), "private"), String.class);
            flow.call("archive", outbox.queue("unserved"), order);
        }

        @QueueListener("echo")
        String echo(String text) {
            return text;
        }
    }

    @Test
    void signalsAWorkflowAndShowsItWithItsResultsOnlyToThoseWhoMaySeeThem() {
        long id = SERVER.outbox().queue("approvals").dedupKey("k").send("x").id();
        String signal =
                "{'queue': 'approvals', 'dedupKey': '%s', 'name': 'approved', 'payload': {'by': 'private Ada'}}";
        api.post("/signals", signal, "other").isProblem(404, "no unfinished workflow");
        api.post("/signals", "{'queue': 'approvals', 'dedupKey': 'k', 'name': 'approved'}")
                .isProblem(400, "'payload'");
        api.post("/signals", signal, "k").ok();
        api.post("/signals", signal, "k").ok();
        await().until(() -> SERVER.admin().stats("unserved").ready() == 1);

        String path = "/messages/" + id;
        JsonNode workflow = api.get(path + "/workflow").ok();
        assertThat(workflow.at("/waitingFor/name").asString()).isEqualTo("archive");
        assertThat(workflow.at("/records/0/result").asString()).contains("private Ada");
        assertThat(workflow.at("/signals/0/name").asString()).isEqualTo("approved");
        JsonNode first = api.get(path + "/calls?limit=2").ok().get("calls");
        assertThat(first.findValuesAsString("result")).containsExactly("\"private Ada\"", "\"private\"");
        String open = api.get(path + "/calls?after=" + first.at("/1/id").asString())
                .ok()
                .at("/calls/0/id")
                .asString();
        assertThat(api.get("/messages/" + open + "/workflow")
                        .ok()
                        .get("parentId")
                        .stringValue())
                .isEqualTo(Long.toString(id));
        api.get("/messages/999999/workflow").isProblem(404, "999999");

        for (String part : List.of("/workflow", "/calls")) {
            assertThat(api.bearing(VIEWER).get(path + part).ok().toString())
                    .contains("tell")
                    .doesNotContain("private");
        }
    }

    @Test
    void signalsAWorkflowThatHasNoKeyByItsId() {
        long id = SERVER.outbox().send("approvals", "x").id();
        String signal = "{'name': 'unheard', 'payload': {'by': 'Ada'}}";

        api.post("/messages/999999/signal", signal).isProblem(404, "999999");
        api.post("/messages/" + id + "/signal", "{'name': '', 'payload': 1}").isProblem(400, "name");
        api.post("/messages/" + id + "/signal", signal).ok();

        assertThat(api.get("/messages/" + id + "/workflow")
                        .ok()
                        .at("/signals/0/name")
                        .asString())
                .isEqualTo("unheard");
        await().until(() -> api.get("/queues/settings?queue=approvals")
                .ok()
                .at("/settings/0/values/concurrency")
                .isString());
        assertThat(api.get("/queues?queue=approvals").ok().get("queues")).hasSize(1);
    }
}
