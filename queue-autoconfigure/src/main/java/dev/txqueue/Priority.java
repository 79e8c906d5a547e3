package dev.txqueue;

/** Which of a queue's due messages are leased first. */
public enum Priority {
    HIGH,
    NORMAL,
    LOW
}
