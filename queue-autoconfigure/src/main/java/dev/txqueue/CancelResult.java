package dev.txqueue;

/** What a cancel found. */
public enum CancelResult {
    /** The message was waiting, and will not run. */
    CANCELLED,
    /** A node holds the message's lease. */
    ALREADY_RUNNING,
    /** There is no such message, or it has ended or is a dead letter. */
    NOT_FOUND
}
