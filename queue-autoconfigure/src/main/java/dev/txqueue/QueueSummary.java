package dev.txqueue;

import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A queue at a glance.
 *
 * @param stats counted up to {@link #CAP} in each state
 * @param pausedUntil when the pause ends, or null if the queue is not paused or waits for {@link QueueAdmin#resume}
 * @param nodes how many live nodes have a listener for it
 * @param countedAt when {@code stats} were counted
 * @param rates null where they are not known, because a node uses more than 1,000 queues
 */
public record QueueSummary(
        String name,
        QueueStats stats,
        boolean paused,
        @Nullable Instant pausedUntil,
        int nodes,
        Instant countedAt,
        @Nullable QueueRates rates) {

    /** Counting stops at about this many messages, so that a summary costs the same however long the backlog. */
    public static final long CAP = 100_000;

    /** Whether the queue may hold more than {@link #stats} says. */
    public boolean isCapped() {
        return LongStream.of(stats.ready(), stats.scheduled(), stats.blocked(), stats.dead())
                        .sum()
                >= CAP;
    }

    /** How long its ready and blocked messages will last at the present rates. Empty if there are none, or they do not shrink. */
    public Optional<Duration> drainTime() {
        long backlog = stats.ready() + stats.blocked();
        // What is blocked while nothing is ready or running waits for a dead letter, a pause or a retry.
        boolean isStill = stats.ready() + stats.running() == 0;
        return rates == null || paused || backlog == 0 || isStill || rates.ended() <= rates.sent()
                ? Optional.empty()
                : Optional.of(Duration.ofMillis(Math.round(1e3 * backlog / (rates.ended() - rates.sent()))));
    }

    /** The states that may hold more than {@link #stats} says. */
    public List<MessageState> cappedStates() {
        Map<MessageState, Long> counts = new EnumMap<>(Map.of(
                MessageState.READY,
                stats.ready(),
                MessageState.SCHEDULED,
                stats.scheduled(),
                MessageState.BLOCKED,
                stats.blocked(),
                MessageState.DEAD,
                stats.dead()));
        // Messages with a key or group are read under one cap, and then shared out among three states.
        long shared = LongStream.of(stats.ready(), stats.scheduled(), stats.blocked())
                .filter(count -> count < CAP)
                .sum();
        long leastCapped = stats.blocked() > 0 && shared >= CAP ? 1 : CAP;
        counts.entrySet().removeIf(it -> it.getValue() < (it.getKey() == MessageState.DEAD ? CAP : leastCapped));
        return List.copyOf(counts.keySet());
    }
}
