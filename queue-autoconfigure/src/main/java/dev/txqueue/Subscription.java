package dev.txqueue;

import java.time.Instant;

/**
 * A queue's standing order for a topic's messages.
 *
 * @param servedAt when a node that declares it was last running workers, or else when it was created
 * @param abandoned whether that is more than a day ago
 */
public record Subscription(String topic, String queue, Instant servedAt, boolean abandoned) {}
