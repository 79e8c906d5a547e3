package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Throttle;

/** One queue as the poller sees it. */
final class ServedQueue {

    final Endpoint endpoint;
    final QueueWorker worker;
    final Cursor cursor = Cursor.unplaced();

    /** See {@link Throttle.Result}. Only the poller's thread touches these. */
    private long rateFreeAt;

    private long recheckAt;

    ServedQueue(Endpoint endpoint, QueueWorker worker) {
        this.endpoint = endpoint;
        this.worker = worker;
    }

    /** When a lease could next find something. */
    long dueAt(boolean withSuspects) {
        return Math.max(cursor.dueAt(withSuspects), Math.max(rateFreeAt, recheckAt));
    }

    void throttled(Throttle.Result result) {
        rateFreeAt = result.rateFreeAt();
        recheckAt = result.recheckAt();
    }

    /** The message is about to free its place in the cluster, and in its key or group. The time is one that has passed. */
    void settling(StoredMessage message, long time) {
        recheckAt = 0;
        if (message.takesTurns()) {
            cursor.wake(time);
        }
    }
}
