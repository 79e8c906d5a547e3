package dev.txqueue.internal.workflow;

import dev.txqueue.internal.message.DeliveryOutcome;
import org.jspecify.annotations.Nullable;

/** Ends a run of a workflow's method. Its cause, if it has one, is the failure to report. */
final class Unwind extends Error {

    private static final long serialVersionUID = 1L;

    /** Null to run the method again at once. */
    final transient @Nullable DeliveryOutcome outcome;

    Unwind(@Nullable DeliveryOutcome outcome, @Nullable Throwable cause) {
        super("The workflow stops here, and goes on in a later run. Do not catch this.", cause, false, false);
        this.outcome = outcome;
    }
}
