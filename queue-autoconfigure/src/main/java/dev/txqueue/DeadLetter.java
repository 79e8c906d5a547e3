package dev.txqueue;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message set aside until it is redriven or discarded.
 *
 * @param id the message's id
 * @param payload the stored payload as text, without decoding
 * @param attempts how many deliveries failed since the message was sent or last redriven
 * @param lastError the class and message of the last exception, or what else went wrong
 * @param errors every recorded failure, oldest first
 */
public record DeadLetter(
        long id,
        String queue,
        @Nullable String type,
        @Nullable String orderingKey,
        Map<String, String> headers,
        String payload,
        Reason reason,
        int attempts,
        String lastError,
        List<Attempt> errors,
        Instant enqueuedAt,
        Instant diedAt) {

    /** Why a message became a dead letter. */
    public enum Reason {
        /** It ran out of {@code retry.max-attempts} or {@code retry.max-duration}, or failed its only attempt. */
        RETRIES_EXHAUSTED,
        /** Its listener threw {@link DeadLetterException}. */
        REJECTED,
        /** Its payload or headers could not be decoded or validated. */
        UNDECODABLE,
        /** For a day, no node knew its type or codec. */
        UNKNOWN_TYPE,
        /** It lost five leases. */
        CRASHED,
        /** It is {@link AtMostOnce}, and its delivery started but never reported back. */
        OUTCOME_UNKNOWN,
        /** It was published to a topic with no subscription. */
        NO_SUBSCRIBER,
        /** It is a {@link Workflow} that did not catch a {@link StepFailedException}. */
        STEP_FAILED,
        /** It is a {@link Workflow} whose method does not fit its records. */
        RECORD_MISMATCH
    }

    /** Leaves out the payload, headers and errors, so that logging a letter leaks nothing. */
    @Override
    public String toString() {
        return "DeadLetter[id=" + id + ", queue=" + queue + ", reason=" + reason + "]";
    }
}
