package dev.txqueue.internal.web;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.MessageDetails;
import dev.txqueue.QueueAdmin;
import dev.txqueue.databases.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ScheduleApiTest {

    @AutoClose
    static final Server SERVER = Server.start(TestDatabase.create(), Server.OPEN_ON_LOOPBACK);

    private final Client api = SERVER.api();

    @Test
    void createsListsAndOperatesSchedules() {
        for (String name : List.of("a", "b")) {
            api.post("/schedules", """
                            {'queue': 'reports', 'name': '%s', 'cron': '0 8 * * *', 'zone': 'Asia/Tokyo',
                             'from': '2100-01-01T00:00:00Z', 'payload': {'n': 1.10}, 'headers': {'tenant': 'acme'}}""".formatted(name)).ok();
        }
        JsonNode first = api.get("/schedules?queue=reports&limit=1").ok();
        assertThat(first.at("/schedules/0/nextRunAt").asString()).startsWith("2100-01-01T23:00:00");
        assertThat(api.get("/schedules?queue=reports&cursor="
                                + first.get("next").asString())
                        .ok()
                        .at("/schedules/0/name")
                        .asString())
                .isEqualTo("b");

        String b = "{'queue': 'reports', 'name': 'b'}";
        api.post("/schedules/pause", b).ok();
        assertThat(api.get("/schedules?namePrefix=b")
                        .ok()
                        .at("/schedules/0/paused")
                        .asBoolean())
                .isTrue();
        api.post("/schedules/resume", b).ok();
        assertThat(api.get("/schedules?namePrefix=b")
                        .ok()
                        .at("/schedules/0/active")
                        .asBoolean())
                .isTrue();

        long run = Long.parseLong(api.post("/schedules/run", b).ok().get("id").asString());
        MessageDetails tick =
                SERVER.context().getBean(QueueAdmin.class).find(run).orElseThrow();
        assertThat(tick.payload()).contains("1.10");
        assertThat(tick.headers()).containsEntry("tenant", "acme");

        api.post("/schedules/remove", b).ok();
        Stream.of("run", "pause", "resume", "remove")
                .forEach(action -> api.post("/schedules/" + action, b).isProblem(404, "no schedule"));
    }

    @Test
    void aFixedRateTicksAtOnce() {
        api.post("/schedules", "{'queue': 'sync', 'name': 's', 'fixedRate': '1h', 'payload': 1}")
                .ok();

        await().until(() ->
                api.get("/queues/stats?queue=sync").ok().get("ready").asInt() == 1);
        assertThat(api.get("/schedules?queue=sync").ok().at("/schedules/0/kind").asString())
                .isEqualTo("fixed-rate");
    }

    @Test
    void namesWhatIsWrong() {
        Map.of(
                        "'zone': 'UTC'", "exactly one of 'cron'",
                        "'cron': '@daily', 'fixedDelay': '1s'", "exactly one of 'cron'",
                        "'cron': '* *'", "5 fields",
                        "'cron': '@daily', 'zone': 'Mars'", "zone",
                        "'fixedRate': '1s', 'zone': 'UTC'", "needs 'cron'",
                        "'fixedRate': '30'", "fixedRate",
                        "'fixedRate': '1s', 'dedupKey': 'k'", "dedupKey")
                .forEach((fields, cause) -> api.post(
                                "/schedules", "{'queue': 'q', 'name': 's', 'payload': 1, " + fields + "}")
                        .isProblem(400, cause));
        api.get("/schedules?cursor=x").isProblem(400, "cursor");
    }
}
