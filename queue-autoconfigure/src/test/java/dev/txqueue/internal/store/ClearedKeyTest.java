package dev.txqueue.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Destination;
import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.annotation.Isolation;

class ClearedKeyTest {

    /** H2 lets no transaction insert a key that its snapshot still shows. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void aKeyThatWasClearedAwaySinceTheSnapshotIsTakenOnce(Variant variant) throws Exception {
        try (Cluster cluster = variant.cluster()) {
            Node node = cluster.start();
            Destination late = node.queue("q").dedupKey("late");
            late.send("first");
            cluster.update("UPDATE ${t}dedup SET expires_at = 1");

            node.transaction(Isolation.REPEATABLE_READ).executeWithoutResult(open -> {
                node.queue("q").dedupKey("early").send("takes the snapshot");
                cluster.update("DELETE FROM ${t}dedup WHERE queue = 'q' AND dedup_key = 'late'");

                assertThat(late.send("second").duplicate()).isFalse();
                assertThat(late.send("third").duplicate()).isTrue();
            });

            assertThat(node.stats("q").ready()).isEqualTo(3);
        }
    }
}
