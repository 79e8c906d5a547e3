package dev.txqueue.internal.web.access;

/** What a caller of the dashboard or the HTTP API may do. No right implies another. */
public enum Right {
    /** See queues, nodes and messages, without what the messages say. */
    VIEW,
    /** See payloads, header values, error text and log lines, and filter by them. */
    PAYLOADS,
    /** Send, settle, redrive, discard, cancel, pause and purge. */
    ACT
}
