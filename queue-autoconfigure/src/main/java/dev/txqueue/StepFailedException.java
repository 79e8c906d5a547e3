package dev.txqueue;

/**
 * A {@link Workflow}'s step has given up, or its call has failed. The failure is recorded, and each later run gets the
 * same exception, which therefore has no cause. Uncaught, it makes the workflow a dead letter at once.
 */
public class StepFailedException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String step;
    private final String error;

    public StepFailedException(String step, String error) {
        super("'" + step + "' failed: " + error);
        this.step = step;
        this.error = error;
    }

    /** The name of the step or call. */
    public String step() {
        return step;
    }

    /** The class and message of the step's last exception, or what became of the call. */
    public String error() {
        return error;
    }
}
