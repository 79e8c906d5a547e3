package dev.txqueue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Workflow} has recorded of one step, wait or call.
 *
 * @param occurrence which use of the name this is, from 1
 * @param beganAt when the method first got to a wait or call, or when a step's last attempt began
 * @param endedAt null while it waits
 * @param deadline the end of a sleep, or of the timeout for a signal
 * @param type the type name of its result
 * @param result the stored result as text, {@linkplain WorkflowDetails#RESULT_BYTES cut to length}. Each call of a {@code callAll} has its own
 * @param calls how many messages it sent as calls
 */
public record WorkflowRecord(
        String name,
        int occurrence,
        Kind kind,
        State state,
        Instant beganAt,
        @Nullable Instant endedAt,
        @Nullable Instant deadline,
        @Nullable String type,
        @Nullable String result,
        @Nullable String error,
        int calls) {

    /** The method of {@link Workflow} that made the record. */
    public enum Kind {
        STEP,
        TRANSACTIONAL_STEP,
        SLEEP,
        SIGNAL,
        CALL,
        CALL_ALL
    }

    /** How far it has got. */
    public enum State {
        WAITING,
        DONE,
        /** No signal came in time. */
        TIMED_OUT,
        FAILED
    }

    /** Leaves out the result and the error, so that logging a record leaks nothing. */
    @Override
    public String toString() {
        return "WorkflowRecord[name=" + name + ", occurrence=" + occurrence + ", kind=" + kind + ", state=" + state
                + "]";
    }
}
