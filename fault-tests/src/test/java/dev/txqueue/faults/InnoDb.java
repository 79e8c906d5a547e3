package dev.txqueue.faults;

import dev.txqueue.databases.TestDatabase;
import dev.txqueue.faults.cluster.Cluster;
import dev.txqueue.faults.cluster.Database;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** MariaDB or MySQL. The faults are those of nodes and connections: the server itself is not broken. */
record InnoDb(TestDatabase direct) implements Database {

    void runFaults(String name) {
        Trial.run(
                Cluster.logDirectory(name),
                this,
                Stream.of(NodeFaults.ALL, NetworkFaults.ALL)
                        .flatMap(List::stream)
                        .toList(),
                7);
    }

    @Override
    public String timeoutParameters(Duration timeout) {
        return "?socketTimeout=" + timeout.toMillis();
    }

    /** The byte before a query keeps "READ COMMITTED" from matching. MySQL has a count of attributes there. */
    @Override
    public String commitText() {
        return direct.url().startsWith("jdbc:mysql") ? "\1COMMIT" : "\3COMMIT";
    }

    @Override
    public String messageTable() {
        return "txqueue_message";
    }
}
