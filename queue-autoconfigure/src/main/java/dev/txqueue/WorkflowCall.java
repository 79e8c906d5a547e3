package dev.txqueue;

import org.jspecify.annotations.Nullable;

/**
 * A message that a {@link Workflow} has sent as a call.
 *
 * @param id the message's id
 * @param name with {@code occurrence}, the record that it belongs to
 * @param result what its listener returned, as text, {@linkplain WorkflowDetails#RESULT_BYTES cut to length}
 * @param error why it failed
 */
public record WorkflowCall(
        long id,
        String name,
        int occurrence,
        WorkflowRecord.State state,
        @Nullable String result,
        @Nullable String error) {

    /** Leaves out the result and the error, so that logging a call leaks nothing. */
    @Override
    public String toString() {
        return "WorkflowCall[id=" + id + ", name=" + name + ", state=" + state + "]";
    }
}
