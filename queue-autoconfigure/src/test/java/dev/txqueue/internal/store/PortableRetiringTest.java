package dev.txqueue.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.conformance.fixture.Cluster;
import dev.txqueue.conformance.fixture.HandLeases;
import dev.txqueue.conformance.fixture.Node;
import dev.txqueue.conformance.fixture.Variant;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.message.StoredMessage;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PortableRetiringTest {

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "H2"})
    void aLeaseWhoseAckAFailoverLostIsKept(Variant variant) throws SQLException {
        try (Cluster cluster = variant.cluster()) {
            Node node = cluster.start();
            Store store = node.bean(Store.class);
            node.queue("q").sendAll(List.of("a", "b", "c", "d"));
            List<StoredMessage> settled = leaseTwo(node);
            List<StoredMessage> halfLost = leaseTwo(node);
            cluster.update("UPDATE ${t}lease SET leased_at = leased_at - 1000000");

            List<StoredMessage> acks = List.of(settled.get(0), settled.get(1), halfLost.get(0));
            List<Long> retired = List.of(settled.get(0).token(), halfLost.get(0).token());
            store.worker().call(session -> store.leasing().exchange(session, acks, retired, List.of()));

            assertThat(cluster.longs("SELECT token FROM ${t}lease"))
                    .containsExactly(halfLost.get(1).token());
        }
    }

    private static List<StoredMessage> leaseTwo(Node node) {
        HandLeases leases = new HandLeases(node);
        return leases.lease(leases.request(2, Long.MAX_VALUE)).messages();
    }
}
