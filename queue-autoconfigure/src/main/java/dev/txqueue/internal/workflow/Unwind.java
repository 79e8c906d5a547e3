package dev.txqueue.internal.workflow;

import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.message.DeliveryOutcome;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** Ends a run of a workflow's method. Its cause, if it has one, is the failure to report. */
final class Unwind extends Error {

    private static final long serialVersionUID = 1L;

    /** Null to run the method again at once. */
    final transient @Nullable DeliveryOutcome outcome;

    Unwind(@Nullable DeliveryOutcome outcome, @Nullable Throwable cause) {
        super("The workflow stops here, and goes on in a later run. Do not catch this.", cause, false, false);
        this.outcome = outcome;
    }

    /** An outage is not the workflow's fault, and costs no attempt. A refusal would come again, so it costs one. */
    static Unwind after(DataAccessException failure, LeasedMessage leased) {
        DatabaseRefusal refusal = DatabaseRefusal.in(failure);
        return refusal == null
                ? new Unwind(OutcomeRules.NOT_NOW, failure)
                : new Unwind(leased.outcomeOf(refusal), refusal);
    }
}
