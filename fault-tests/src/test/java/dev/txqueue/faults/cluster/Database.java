package dev.txqueue.faults.cluster;

import dev.txqueue.databases.TestDatabase;
import java.time.Duration;

/** All that the harness knows of one make of database, apart from the faults of its server. */
public interface Database {

    /** The database, reached with no proxy. It moves in a failover. */
    TestDatabase direct();

    /** What to add to a node's URL so that the application's own statements give up after this long. */
    String timeoutParameters(Duration timeout);

    /** Text that crosses the wire with every commit. */
    String commitText();

    /** The name of the table that holds the queue's messages. */
    String messageTable();
}
