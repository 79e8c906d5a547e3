package dev.txqueue.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.schedule.CronSchedule;
import dev.txqueue.internal.schedule.Ticker;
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
            Ticker old = ticker(node, "0 0 0 29 2 *");
            Ticker changed = ticker(node, "0 0 0,12 29 2 *");
            store.side().transact(old::tick);
            cluster.update("UPDATE ${t}schedule SET next_at = ?", TICK);
            store.side().transact(old::tick);
            assertThat(node.admin().purge("q")).isEqualTo(1);

            store.side().transact(begunBeforeTheTick -> {
                begunBeforeTheTick.setNow(TICK - 1);
                return changed.tick(begunBeforeTheTick);
            });
            store.side().transact(changed::tick);

            assertThat(node.sent("q")).isEqualTo(1);
        }
    }

    private static Ticker ticker(Node node, String expression) {
        return new Ticker(node.bean(Store.class), CronSchedule.of("q", expression, ""));
    }
}
