package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.TransactionSlots;
import java.time.Duration;

/**
 * The settings of a node's workers as a whole.
 *
 * @param transactionSlots how many transactional listeners may run at once
 * @param maxBytes how much payload the node may hold before it stops leasing
 */
public record WorkerSettings(
        Duration pollInterval, Duration shutdownTimeout, TransactionSlots transactionSlots, long maxBytes) {}
