package dev.txqueue.observation;

import java.util.Locale;

/** What became of a message that a node held. The {@code outcome} tag is the name in lower case. */
public enum Outcome {
    ACKED,
    /** The attempt failed, and another follows. */
    RETRIED,
    /** It comes back later with no attempt spent: its listener asked for that, or this node cannot read it. */
    DEFERRED,
    /** It is a workflow, and waits for a time, a signal or its calls. */
    SUSPENDED,
    /** It went back to the queue at once: from a buffer, or at a shutdown. */
    RELEASED,
    DEAD,
    EXPIRED,
    CANCELLED,
    /** A later message with its debounce key runs instead. */
    REPLACED,
    LEASE_LOST;

    public String tag() {
        return name().toLowerCase(Locale.ROOT);
    }
}
