package dev.txqueue.faults.node;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** A queue with one kind of listener. */
public enum Lane {
    PLAIN,
    TRANSACTIONAL,
    TRANSACTIONAL_BATCH,
    ORDERED,
    ORDERED_TRANSACTIONAL,
    GROUPED,
    AT_MOST_ONCE,
    DEBOUNCED,
    WORKFLOW;

    /** Those of which every worker gets its share. A busy group stays with the node whose ack frees its place. */
    public static Set<Lane> shared() {
        return EnumSet.complementOf(EnumSet.of(GROUPED));
    }

    public String queue() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean transactional() {
        return this == TRANSACTIONAL
                || this == TRANSACTIONAL_BATCH
                || this == ORDERED_TRANSACTIONAL
                || this == DEBOUNCED;
    }

    public boolean ordered() {
        return this == ORDERED || this == ORDERED_TRANSACTIONAL;
    }
}
