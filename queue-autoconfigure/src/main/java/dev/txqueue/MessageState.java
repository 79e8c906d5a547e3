package dev.txqueue;

/** Where a message stands. The first five are those of {@link QueueStats}. */
public enum MessageState {
    READY,
    SCHEDULED,
    BLOCKED,
    RUNNING,
    DEAD,
    /** Acknowledged, and kept for the queue's {@code history-retention}. */
    DONE
}
