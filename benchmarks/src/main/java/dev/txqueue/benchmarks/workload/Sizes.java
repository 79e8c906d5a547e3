package dev.txqueue.benchmarks.workload;

import java.time.Duration;
import java.util.stream.Stream;

/** How long and how large the workloads are. The command's help describes each. */
public record Sizes(
        Duration warmUp,
        Duration rewarm,
        int rounds,
        int retakes,
        Duration round,
        Duration idle,
        int snapshotMessages,
        int backlog,
        int crowd,
        Duration live,
        Duration liveBaseline,
        int liveRate) {

    public Sizes {
        if (rounds < 1 || liveRate < 1 || snapshotMessages < 100 || backlog < 100) {
            throw new IllegalArgumentException(
                    "rounds and live-rate must be at least 1, and snapshot-messages and backlog at least 100");
        }
        if (crowd < 10_000) {
            throw new IllegalArgumentException("crowd must be at least 10000");
        }
        if (Stream.of(round, idle, live, liveBaseline).anyMatch(length -> length.toMillis() < 100)) {
            throw new IllegalArgumentException("round, idle, live and live-baseline must be at least 100ms");
        }
    }
}
