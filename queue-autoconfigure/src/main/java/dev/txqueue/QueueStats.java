package dev.txqueue;

import java.time.Duration;

/**
 * A queue's depth by state.
 *
 * @param ready due, and waiting for a worker
 * @param scheduled delayed, or waiting for a retry
 * @param blocked waiting for their ordering key or group
 * @param running leased
 * @param dead dead letters
 * @param oldestReadyAge how long the longest-waiting ready message has been due, or zero
 * @param oldestRunningAge how long the oldest lease has been held, or zero
 */
public record QueueStats(
        long ready,
        long scheduled,
        long blocked,
        long running,
        long dead,
        Duration oldestReadyAge,
        Duration oldestRunningAge) {}
