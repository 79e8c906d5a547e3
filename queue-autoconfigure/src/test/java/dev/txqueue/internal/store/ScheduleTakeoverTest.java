package dev.txqueue.internal.store;

import static dev.txqueue.conformance.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Recurrence;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.message.Tick;
import dev.txqueue.internal.store.schedule.Schedules;
import dev.txqueue.internal.store.schedule.Timing;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ScheduleTakeoverTest {

    private static final long TICK = Micros.of(Instant.parse("2020-02-29T00:00:00Z"));

    @Test
    void aNewExpressionDoesNotRepeatTheTickThatWasSentWhileItWaitedForTheLock() throws SQLException {
        try (Cluster cluster = Variant.POSTGRESQL.cluster()) {
            Node node = cluster.start();
            Store store = node.bean(Store.class);
            node.queue("q").schedule("s", Recurrence.cron("0 0 0 29 2 *"), "tick");
            await().until(() -> cluster.rows("schedule_state") == 1);

            cluster.update("UPDATE ${t}schedule_state SET next_at = ?, visit_at = ?", TICK, TICK);
            await().until(() -> node.admin().purge("q") == 1);

            store.side().transact(begunBeforeTheTick -> {
                begunBeforeTheTick.setNow(TICK - 1);
                Schedules.declare(
                        begunBeforeTheTick,
                        "s",
                        Timing.of(Recurrence.cron("0 0 0,12 29 2 *")),
                        NewMessage.toQueue("q", SendOptions.NONE, Tick.content(0)));
                return true;
            });
            await().until(() -> cluster.rows("schedule_note") == 0);

            assertThat(node.stats("q").ready()).isZero();
        }
    }
}
