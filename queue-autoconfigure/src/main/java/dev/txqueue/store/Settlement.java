package dev.txqueue.store;

/**
 * A verdict on one leased message.
 *
 * @param startedAt when its handler started, or zero if it did not
 */
public record Settlement(StoredMessage message, long startedAt, Verdict verdict) {

    /** Whether deleting the row is all there is to do, which {@link Leasing#exchange} can. */
    public boolean isPlainAck() {
        return verdict instanceof Verdict.Ack ack && ack.retention() == 0 && !ack.journaled() && !message.wantsReply();
    }
}
