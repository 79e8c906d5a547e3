package dev.txqueue.internal.message;

import dev.txqueue.DeadLetter;
import dev.txqueue.internal.payload.Encoded;
import org.jspecify.annotations.Nullable;

/** What is to become of a leased message. */
public sealed interface DeliveryOutcome {

    /**
     * It is done.
     *
     * @param reply for a request, what the listener returned, if anything
     * @param retention how long history keeps it, or zero
     * @param journaled whether it may have attempts, log lines or progress on record
     */
    record Ack(@Nullable Encoded reply, long retention, boolean journaled) implements DeliveryOutcome {}

    /** The attempt failed, and another follows after the delay. */
    record Retry(long delay, Failure failure) implements DeliveryOutcome {}

    /**
     * It comes back after the delay, with no attempt spent.
     *
     * @param unknown whether that is because this node cannot read it
     */
    record Defer(long delay, boolean unknown) implements DeliveryOutcome {}

    /** It goes back to its place in the queue, with no attempt spent. */
    record Release() implements DeliveryOutcome {}

    /**
     * It becomes a dead letter.
     *
     * @param failedAttempt whether this delivery counts among its attempts
     */
    record Dead(DeadLetter.Reason reason, Failure failure, boolean failedAttempt, boolean holdsKey)
            implements DeliveryOutcome {}

    /** Its ttl has passed. */
    record Expire() implements DeliveryOutcome {}

    record Cancel() implements DeliveryOutcome {}
}
