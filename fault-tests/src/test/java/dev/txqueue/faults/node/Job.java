package dev.txqueue.faults.node;

import dev.txqueue.AtMostOnce;

/**
 * A payload.
 *
 * @param message the harness's own number for it, which is known even if the send never returns
 * @param checksum the hash of the padding as it was sent
 */
public record Job(int message, Behaviour behaviour, int checksum, String padding) {

    /** What the listener does, after it has written its effect. */
    public enum Behaviour {
        SUCCEED,
        SUCCEED_SLOWLY,
        FAIL_ONCE,
        HALT_THE_JVM
    }

    @AtMostOnce
    record Once(Job job) {}

    static Job of(int message, Behaviour behaviour, int paddingLength) {
        String unit = "%015d ".formatted(message);
        String padding = unit.repeat(paddingLength / unit.length());
        return new Job(message, behaviour, padding.hashCode(), padding);
    }
}
