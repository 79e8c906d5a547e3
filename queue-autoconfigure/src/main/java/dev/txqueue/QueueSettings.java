package dev.txqueue;

import java.util.List;
import java.util.Map;

/**
 * A queue's settings on some of the nodes that listen to it.
 *
 * @param values by their names under {@code txqueue.queues.NAME}, without those that have no value
 */
public record QueueSettings(List<String> nodes, Map<String, String> values) {}
