package dev.txqueue;

import java.util.Map;
import java.util.TreeSet;

/**
 * Thrown by a batch listener to name the messages that failed. Each of them is treated as if its own listener had
 * thrown its cause. The rest are acknowledged; in a transactional listener they are rolled back and run again at once.
 */
public class BatchFailureException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final transient Map<Integer, Throwable> failures;

    /** Names one message by its position in the batch. */
    public BatchFailureException(int index, Throwable cause) {
        this(Map.of(index, cause));
    }

    /** Names messages by their positions in the batch. */
    public BatchFailureException(Map<Integer, ? extends Throwable> failures) {
        super("Failed positions in the batch: " + new TreeSet<>(failures.keySet()));
        this.failures = Map.copyOf(failures);
    }

    public Map<Integer, Throwable> failures() {
        return failures;
    }
}
