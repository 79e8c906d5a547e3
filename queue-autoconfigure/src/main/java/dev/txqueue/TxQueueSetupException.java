package dev.txqueue;

import org.jspecify.annotations.Nullable;

/** Stops start-up over something that cannot work, and says how to fix it. */
public class TxQueueSetupException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    public TxQueueSetupException(String problem, String fix) {
        this(problem, fix, null);
    }

    public TxQueueSetupException(String problem, String fix, @Nullable Throwable cause) {
        super(problem + " " + fix, cause);
        this.problem = problem;
        this.fix = fix;
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }
}
