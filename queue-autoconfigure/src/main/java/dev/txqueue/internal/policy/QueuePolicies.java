package dev.txqueue.internal.policy;

import java.util.Map;

/** The policies of the queues that have settings of their own, and of all others. */
public record QueuePolicies(QueuePolicy defaults, Map<String, QueuePolicy> queues) {

    public QueuePolicy of(String queue) {
        return queues.getOrDefault(queue, defaults);
    }
}
