package dev.txqueue.faults;

import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.MariaDbServer.Driver;
import dev.txqueue.databases.TestDatabase;
import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Database;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MariaDbFaultRunTest {

    @Test
    void theGuaranteesHoldWhileNodesAndConnectionsBreak() {
        try (MariaDbServer server = MariaDbServer.start(Map.of())) {
            Trial.run(
                    Cluster.logDirectory("mariadb"),
                    new MariaDb(server.createDatabase(Driver.MARIADB)),
                    Stream.of(NodeFaults.ALL, NetworkFaults.ALL)
                            .flatMap(List::stream)
                            .toList(),
                    7);
        }
    }

    private record MariaDb(TestDatabase direct) implements Database {

        @Override
        public String timeoutParameters(Duration timeout) {
            return "?socketTimeout=" + timeout.toMillis();
        }

        /** The byte that starts a query keeps "READ COMMITTED" from matching. */
        @Override
        public String commitText() {
            return "\3COMMIT";
        }

        @Override
        public String messageTable() {
            return "txqueue_message";
        }
    }
}
