package dev.txqueue.internal.observation;

import dev.txqueue.QueueStats;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/** One sample: the capped counts of the queues that have messages, and which queues are paused. */
public record Depths(Map<String, QueueStats> stats, Set<String> paused, Instant takenAt) {

    private static final QueueStats EMPTY = new QueueStats(0, 0, 0, 0, 0, Duration.ZERO, Duration.ZERO);

    public QueueStats of(String queue) {
        return stats.getOrDefault(queue, EMPTY);
    }
}
