package dev.txqueue.internal.message;

import dev.txqueue.DeadLetter;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.payload.Encoded;
import java.time.Instant;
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

    /**
     * It is a workflow, and waits until this time with no attempt spent.
     *
     * @param mayEndSooner whether a signal or the end of its calls ends the wait too
     */
    record Suspend(long dueAt, boolean mayEndSooner) implements DeliveryOutcome {

        /** The due time of a wait that has no timeout. */
        public static final long NEVER = Micros.of(Instant.parse("9999-12-31T00:00:00Z"));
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
