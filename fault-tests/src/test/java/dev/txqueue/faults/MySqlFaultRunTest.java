package dev.txqueue.faults;

import dev.txqueue.databases.MySqlServer;
import org.junit.jupiter.api.Test;

class MySqlFaultRunTest {

    @Test
    void theGuaranteesHoldWhileNodesAndConnectionsBreak() {
        new InnoDb(MySqlServer.createDatabase()).runFaults("mysql");
    }
}
