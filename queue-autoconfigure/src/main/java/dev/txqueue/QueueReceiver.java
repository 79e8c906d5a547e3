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
}
