package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.store.lease.Throttle;

/** One queue as the poller sees it. */
final class ServedQueue {

    final Endpoint endpoint;
    final QueueWorker worker;
    final QueueMeters.OfQueue meters;
    final Cursor cursor = Cursor.unplaced();

    /** See {@link Throttle.Result}. Only the poller's thread touches these. */
    long rateFreeAt;

    long recheckAt;

    ServedQueue(Endpoint endpoint, QueueWorker worker, QueueMeters.OfQueue meters) {
        this.endpoint = endpoint;
        this.worker = worker;
        this.meters = meters;
    }

    /** When a lease could next find something. */
    long dueAt(boolean withSuspects) {
        return Math.max(cursor.dueAt(withSuspects), Math.max(rateFreeAt, recheckAt));
    }

    /** Whether another message may be waiting for this one's outcome to be written. */
    boolean isAwaited(StoredMessage message) {
        return message.isSuspect()
                || ((message.hasKeyOrGroup() || endpoint.policy().clusterConcurrency() != null)
                        && worker.isBufferEmpty());
    }
}
