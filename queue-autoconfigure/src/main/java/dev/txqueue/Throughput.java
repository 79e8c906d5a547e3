package dev.txqueue;

import java.time.Duration;
import java.time.Instant;

/**
 * What all nodes did in the {@link #STEP} that starts at {@code at}.
 *
 * @param retried failed attempts that another will follow
 * @param dead messages that became dead letters
 * @param reported false where no node is known to have been able to write its counts, so that zero means unknown
 */
public record Throughput(Instant at, long sent, long acked, long retried, long dead, boolean reported) {

    public static final Duration STEP = Duration.ofSeconds(5);

    /** How far back the series goes. */
    public static final Duration KEPT = Duration.ofHours(1);
}
