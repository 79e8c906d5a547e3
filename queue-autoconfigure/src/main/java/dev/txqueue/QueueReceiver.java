package dev.txqueue;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Takes messages without a listener. Its calls commit on their own, apart from any transaction of the caller. */
public interface QueueReceiver {

    /** Leases up to {@code max} due messages (at most 1,000) and returns at once. These leases do not renew themselves. */
    List<Lease> receive(String queue, int max, Duration leaseDuration);

    /** The lease with this {@link Lease#receipt() receipt}, on any node, unless it has been settled or lost. */
    Optional<Lease> resume(String receipt);

    /**
     * Acks and nacks up to 1,000 leases in one commit, on any node. A message that another transaction has locked is
     * waited for afterwards, in a commit of its own.
     *
     * @return for each, in order, false if its lease had been settled or lost
     */
    List<Boolean> settle(List<LeaseOutcome> outcomes);

    /** Acks these leases as {@link #settle} does. */
    default List<Boolean> ackAll(List<Lease> leases) {
        return settle(
                leases.stream().map(lease -> LeaseOutcome.ack(lease.receipt())).toList());
    }
}
