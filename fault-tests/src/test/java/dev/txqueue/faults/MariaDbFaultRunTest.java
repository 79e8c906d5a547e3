package dev.txqueue.faults;

import dev.txqueue.databases.MariaDbServer;
import dev.txqueue.databases.MariaDbServer.Driver;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MariaDbFaultRunTest {

    @Test
    void theGuaranteesHoldWhileNodesAndConnectionsBreak() {
        try (MariaDbServer server = MariaDbServer.start(Map.of())) {
            new InnoDb(server.createDatabase(Driver.MARIADB)).runFaults("mariadb");
        }
    }
}
