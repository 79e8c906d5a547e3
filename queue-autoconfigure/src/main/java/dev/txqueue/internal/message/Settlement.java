package dev.txqueue.internal.message;

/**
 * A leased message and its delivery's outcome.
 *
 * @param startedAt when its handler started, or zero if it did not
 */
public record Settlement(StoredMessage message, long startedAt, DeliveryOutcome outcome) {

    /** Whether deleting the row is all there is to do. */
    public boolean isPlainAck() {
        return outcome instanceof DeliveryOutcome.Ack ack
                && ack.retention() == 0
                && !ack.journaled()
                && !message.wantsReply()
                && message.watcher() == null;
    }
}
