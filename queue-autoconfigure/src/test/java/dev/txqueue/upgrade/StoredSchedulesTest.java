package dev.txqueue.upgrade;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.Delivery;
import dev.txqueue.QueueListener;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendResult;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.OnEveryDatabase;
import dev.txqueue.conformance.fixture.OwnSchema;
import dev.txqueue.conformance.fixture.Seen;
import dev.txqueue.internal.jdbc.Micros;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.BadSqlGrammarException;

@OnEveryDatabase
class StoredSchedulesTest {

    private static final Instant TICK = Instant.parse("2020-02-29T00:00:00Z");
    private static final Instant NEXT = Instant.parse("2096-02-29T00:00:00Z");

    record LeapDay(Seen seen) {

        @QueueListener(value = "q", cron = "0 0 0 29 2 *")
        void on(Delivery tick) {
            seen.add("q", tick.scheduledAt());
            seen.await("go on", 1);
        }
    }

    @Test
    void aScheduleKeepsItsNextRunAndItsWaitingTick(Cluster cluster) throws Exception {
        OwnSchema schema = new OwnSchema(cluster).atVersionOne();
        schema.sql("""
                        INSERT INTO ${t}message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, type, codec, payload)
                        VALUES (1, 1, 0, 1, 1, FALSE, 'q', 'txqueue.tick', 'json', ?)""")
                .param(("\"" + TICK + '"').getBytes(StandardCharsets.UTF_8))
                .update();
        long waiting = schema.number("SELECT id FROM ${t}message");
        schema.sql("INSERT INTO ${t}schedule VALUES ('q', '0 0 0 29 2 *', 'UTC', ?, 1, ?)")
                .params(Micros.of(NEXT), waiting)
                .update();

        Node node = cluster.start(schema.application().beans(LeapDay.class));

        assertThat(cluster.seen().await("q", 1)).containsExactly(TICK);
        await().until(() -> node.admin().schedules().get(0).active());
        assertThat(node.admin().schedules())
                .extracting(ScheduleSummary::nextRunAt)
                .containsExactly(NEXT);
        assertThat(node.admin().runSchedule("q")).contains(new SendResult(waiting, true));
        assertThatThrownBy(() -> schema.number("SELECT count(*) FROM ${t}schedule"))
                .isInstanceOf(BadSqlGrammarException.class);
        cluster.seen().add("go on", true);
    }
}
