package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetterException;
import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.internal.web.routes.Route;
import dev.txqueue.internal.web.routes.Routes;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Tokens, the three rights, and the audit log. */
@Isolated
class RightsTest {

    @AutoClose
    static final Server SERVER = Server.start(
            TestDatabase.create(),
            Server.BOTH_ON
                    + token("viewer", "view")
                    + token("reader", "view,payloads")
                    + token("actor", "act")
                    + token("operator", "view,act")
                    + token("admin", "view,payloads,act"),
            Failing.class);

    static class Failing {
        @QueueListener("failing")
        void fail(String job, Delivery delivery) {
            delivery.log("private log line");
            throw new DeadLetterException("private error");
        }
    }

    @Test
    void aTokenIsNeededForEverything() {
        Client site = SERVER.client("/txqueue");

        for (String path : List.of("", "/", "/app.js", "/data/queues", "/api/queues", "/api/openapi.yaml")) {
            site.get(path).isProblem(401, "needs a token");
            site.bearing(secret("viewer") + "x").get(path).isProblem(401, "not known");
        }
        assertThat(site.get("/").header("WWW-Authenticate")).startsWith("Basic");
        assertThat(site.as("anyone", secret("viewer")).get("/").status()).isEqualTo(200);
        site.bearing(secret("actor")).get("/").isProblem(403, "'view'");
    }

    @Test
    void everyChangeNeedsActAndEveryReadNeedsView() {
        for (Route route : SERVER.context().getBean(Routes.class).ofApi()) {
            boolean reads = route.method().equals("GET");
            if (!route.path().equals("/caller")) {
                as(reads ? "actor" : "reader")
                        .send(route.method(), route.path().replace("{id}", "1"), BodyPublishers.noBody())
                        .isProblem(403, reads ? "'view'" : "'act'");
            }
        }
    }

    @Test
    void withoutThePayloadRightNothingThatAMessageSaysIsShownOrCanBeProbed() {
        long id = SERVER.outbox()
                .queue("failing")
                .header("tenant", "private header")
                .send("private payload")
                .id();
        await().until(() -> SERVER.admin().stats("failing").dead() == 1);
        String group =
                SERVER.admin().deadLetterGroups("failing").groups().get(0).id();

        assertThat(as("reader").get("/messages/" + id).ok().toString())
                .contains("private payload", "private header", "private error", "private log line");
        for (String path :
                List.of("/messages/" + id, "/messages?queue=failing", "/dead-letters/groups?queue=failing")) {
            assertThat(as("reader").get(path).ok().toString()).contains("private error");
            assertThat(as("operator").get(path).ok().toString())
                    .contains("\"" + id + "\"", "rejected")
                    .doesNotContain("private", group);
        }
        Client operator = as("operator");
        operator.get("/messages?headerName=tenant&headerValue=guess").isProblem(403, "'payloads'");
        operator.get("/messages?errorGroup=" + group).isProblem(403, "'payloads'");
        operator.post("/messages/purge", "{'headerName': 'tenant', 'headerValue': 'guess'}")
                .isProblem(403, "'payloads'");
        operator.post("/receive", "{'queue': 'failing'}").isProblem(403, "'payloads'");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aDatabaseErrorThatQuotesARowNeedsThePayloadRightAndIsLoggedWithoutIt(CapturedOutput log) {
        TestDatabase database = TestDatabase.create();
        String settings = Server.BOTH_ON + token("viewer", "view") + token("reader", "view,payloads");
        try (Server server =
                Server.start(database, settings + "txqueue.metrics.sample-interval=100ms", Failing.class)) {
            database.jdbc()
                    .sql("ALTER TABLE txqueue.message ADD CONSTRAINT never_leased CHECK (state = 0)")
                    .update();
            server.outbox().queue("failing").header("tenant", "private header").send("x");

            Client reader = server.api().bearing(secret("reader"));
            Client viewer = server.api().bearing(secret("viewer"));
            await().untilAsserted(() ->
                    assertThat(reader.get("/findings").ok().toString()).contains("private header"));
            String seen =
                    await().until(() -> viewer.get("/findings").ok().toString(), it -> it.contains("stalled-worker"));
            assertThat(seen).doesNotContain("private");
            // The server's own log is relayed to ours, and does quote the row.
            assertThat(log.getOut().lines().filter(line -> !line.contains("EmbeddedPostgres")))
                    .anyMatch(line -> line.contains("never_leased"))
                    .noneMatch(line -> line.contains("private"));
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aChangeIsLoggedWithWhoMadeItAndWithoutWhatMessagesSay(CapturedOutput log) {
        // Not "private", which the database server may still be logging for the test before.
        Client dashboard = SERVER.client("/txqueue/data").bearing(secret("admin"));
        dashboard
                .post("/messages", "{'queue': 'logged', 'payload': 'intimate', 'headers': {'user': 'intimate'}}")
                .ok();

        as("admin")
                .post("/messages/purge", "{'headerName': 'user', 'headerValue': 'intimate'}")
                .ok();
        as("admin")
                .post("/queues/pause", "{'queue': 'x\\nforged line', 'duration': 'soon'}")
                .isProblem(400, "duration");

        assertThat(log.getOut())
                .contains("\"token:admin\" at \"127.0.0.1\" asks for /messages {\"queue\":\"logged\"")
                .contains("\"token:admin\" asked for /messages/purge"
                        + " {\"headerName\":\"user\",\"headerValue\":\"(not logged)\"}: done {\"count\":1}")
                .contains("x\\nforged line\",\"duration\":\"soon\"}: failed")
                .doesNotContain("intimate", "\nforged", secret("admin"));
    }

    private static Client as(String name) {
        return SERVER.api().bearing(secret(name));
    }

    private static String token(String name, String rights) {
        String key = "txqueue.web.access.tokens." + name;
        return key + ".secret=" + secret(name) + " " + key + ".rights=" + rights + " ";
    }

    private static String secret(String name) {
        return name + "-0123456789abcdef01234567";
    }
}
