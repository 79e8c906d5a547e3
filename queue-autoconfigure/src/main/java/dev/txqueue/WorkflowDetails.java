package dev.txqueue;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about a message as a {@link Workflow}, or as a workflow's call.
 *
 * @param parentId the workflow that sent it as a call. History does not keep this
 * @param waitingFor the sleep, signal or call at which it stands, unless it is a dead letter or has ended
 * @param openCalls how many of its calls have not ended
 * @param records in the order in which they began
 * @param signals the first {@link #MAX_SIGNALS} of those that it has not taken, oldest first
 */
public record WorkflowDetails(
        long id,
        @Nullable Long parentId,
        @Nullable WorkflowRecord waitingFor,
        long openCalls,
        List<WorkflowRecord> records,
        List<Signal> signals) {

    public static final int MAX_SIGNALS = 1000;

    /** How many bytes of each result are shown. A longer one is cut, and ends in an ellipsis. */
    public static final int RESULT_BYTES = 2000;

    /** A signal that has not been awaited yet. */
    public record Signal(String name, Instant sentAt) {}
}
