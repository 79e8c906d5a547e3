package dev.txqueue.internal.message;

import dev.txqueue.Priority;

/** The values of {@code message.priority}, which are also the first three tiers. */
public final class Priorities {

    private Priorities() {}

    public static int stored(Priority priority) {
        return switch (priority) {
            case HIGH -> 0;
            case NORMAL -> 1;
            case LOW -> 2;
        };
    }

    public static Priority of(int stored) {
        return switch (stored) {
            case 0 -> Priority.HIGH;
            case 1 -> Priority.NORMAL;
            default -> Priority.LOW;
        };
    }
}
