package dev.txqueue.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class LeaseCostTest {

    @AutoClose
    private final Cluster cluster = Variant.innoDb().cluster();

    @Test
    void statsALeaseAndASweepReadFewRowsWhateverIsWaiting() {
        Node node = cluster.start(cluster.application().settings("txqueue.worker.enabled=false"));
        node.queue("q").orderingKey("k").send("head");
        node.queue("q").group("g").send("head");
        // 1,200 each: ready, urgent but delayed, behind one key, and in one group.
        cluster.update("""
                INSERT INTO ${t}message (enqueued_at, due_at, state, priority, tier, at_most_once, queue, codec, payload,
                                         ordering_key, group_key)
                SELECT 1, if(kind = 1, 9e15, 1), if(kind < 2, 0, 3), kind <> 1, kind <> 1, FALSE, 'q', 'json', '1',
                       if(kind = 2, 'k', NULL), if(kind = 3, 'g', NULL)
                FROM (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
                      SELECT a.i % 4 AS kind FROM n a, n b WHERE b.i <= 24) kinds""");
        Store store = node.bean(Store.class);
        Leasing.Request request = new Leasing.Request(
                "q",
                store.leases().newToken(),
                node.bean(QueuePolicies.class).of("q"),
                TimeUnit.MINUTES.toMicros(1),
                10,
                Long.MAX_VALUE,
                Collections.nCopies(Position.TIERS, Position.HEAD),
                true);

        store.worker().change(session -> {
            long before = rowsRead(session);
            assertThat(store.inspection().stats(session, "q", 10).ready()).isEqualTo(10 + 1);
            assertThat(rowsRead(session) - before).isBetween(10L, 1000L);
        });
        store.worker().change(session -> {
            long before = rowsRead(session);
            store.leasing().sweep(session, List.of("q"));
            Leasing.Grant grant = store.leasing()
                    .exchange(session, List.of(), List.of(), List.of(request))
                    .grants()
                    .get(0);

            assertThat(rowsRead(session) - before).isBetween(10L, 1000L);
            assertThat(grant.messages()).hasSize(10);
            assertThat(grant.unblocked().messages()).isEqualTo(1 + 8);
        });
    }

    private static long rowsRead(Session session) {
        return JdbcClient.create(new SingleConnectionDataSource(session.connection(), true))
                .sql("SHOW SESSION STATUS WHERE variable_name RLIKE '^Handler_(read|icp_attempts)'")
                .query((row, number) -> row.getLong(2))
                .list()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }
}
