package dev.txqueue.benchmarks.contender;

import dev.txqueue.databases.TestDatabase;
import java.util.Map;

/**
 * How a node runs for one round.
 *
 * @param properties Spring Boot properties, for the contenders that are Spring Boot applications
 */
public record Setup(Library library, Listener listener, Map<String, String> properties, TestDatabase database) {

    public static final int POOL_SIZE = 24;
    public static final int PEER_THREADS = 20;
    public static final int BATCH_SIZE = 500;
    public static final int IDLE_QUEUES = 100;

    /** The messages in one call of a receiver, or in one HTTP request. */
    public static final int AT_A_TIME = 100;

    /** The property that gives the number of subscribers. */
    public static final String SUBSCRIBERS = "benchmarks.subscribers";
}
