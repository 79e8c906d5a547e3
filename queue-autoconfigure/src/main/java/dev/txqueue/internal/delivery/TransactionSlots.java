package dev.txqueue.internal.delivery;

import java.util.concurrent.Semaphore;

/** How many of the application's connections this node's listeners and workflow steps may hold at once. */
public record TransactionSlots(int count, Semaphore free) {

    public TransactionSlots(int count) {
        this(count, new Semaphore(count, true));
    }
}
