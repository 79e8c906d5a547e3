package dev.txqueue.internal.message;

import dev.txqueue.internal.store.lease.Leasing;

/**
 * An outcome on one leased message.
 *
 * @param startedAt when its handler started, or zero if it did not
 */
public record Settlement(StoredMessage message, long startedAt, DeliveryOutcome outcome) {

    /** Whether deleting the row is all there is to do, which {@link Leasing#exchange} can. */
    public boolean isPlainAck() {
        return outcome instanceof DeliveryOutcome.Ack ack
                && ack.retention() == 0
                && !ack.journaled()
                && !message.wantsReply();
    }
}
