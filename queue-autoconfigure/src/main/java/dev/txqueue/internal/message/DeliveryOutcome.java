package dev.txqueue.internal.message;

import dev.txqueue.DeadLetter;
import dev.txqueue.internal.payload.Encoded;
import org.jspecify.annotations.Nullable;

/** What a delivery returns: what is to become of its message. */
public sealed interface DeliveryOutcome {

    DeliveryOutcome RELEASE = new Release();

    /**
     * It is done.
     *
     * @param result what the listener returned, where something is waiting for that
     * @param retention how long history keeps it, or zero
     * @param journaled whether it may have attempts, log lines or progress on record
     */
    record Ack(@Nullable Encoded result, long retention, boolean journaled) implements DeliveryOutcome {}

    /** The attempt failed, and another follows after the delay. */
    record Retry(long delay, Failure failure) implements DeliveryOutcome {}

    /** It comes back after the delay, with no attempt spent. */
    record Defer(long delay, Cause cause) implements DeliveryOutcome {

        /** Why it cannot run now. */
        public enum Cause {
            /** Its listener asked, which counts towards {@code retry.max-duration}. */
            LISTENER,
            /** This node cannot read it, which it bears for a day. */
            UNREADABLE,
            /** Trouble that is not the message's. */
            NODE
        }
    }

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
