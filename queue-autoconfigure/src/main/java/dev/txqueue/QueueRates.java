package dev.txqueue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue's pace in the whole cluster.
 *
 * @param sent messages per second over the last 15 s, so that a burst is soon forgotten
 * @param ended messages per second that were acknowledged or became dead letters, over the last minute
 * @param handlerTime the mean of its listeners' calls in that minute, or null if there was none
 */
public record QueueRates(
        double sent, double ended, @Nullable Duration handlerTime) {}
