package dev.txqueue;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The durable steps and waits of a listener that takes this as a parameter. After a wait, a retry or a crash the method
 * runs again from the top, and each of these calls returns what was recorded under its name. A name that is used again in
 * one run means the next record of that name. So all that has an effect, or that may differ between runs, belongs in a step.
 *
 * <p>A wait or a retry unwinds the method with an {@link Error}. Once that is thrown, every call here throws it again, and
 * what the method returns or throws is ignored. Use a workflow only on its listener's thread, and not inside a step.
 */
public interface Workflow {

    /** The most steps and calls that a workflow records. It may record as many sleeps and signals besides. */
    int MAX_RECORDS = 10_000;

    /** The most payloads in one {@link #callAll}. */
    int MAX_CALLS = 100_000;

    /** The work of a step that has no result. */
    @FunctionalInterface
    interface Action {
        void run() throws Exception;
    }

    /**
     * Runs the work at least once, and records its result, which may be null. Work that throws is retried under the
     * queue's settings, and the method does not see that.
     *
     * @return the result as it was read back from its record, on the first run too
     * @throws StepFailedException if the step has given up
     */
    <T extends @Nullable Object> T step(String name, Class<T> type, Callable<? extends T> work);

    void step(String name, Action work);

    /** A {@link #step} in a new transaction on the queue's database. Its writes, its sends and its record are one commit. */
    <T extends @Nullable Object> T transactionalStep(String name, Class<T> type, Callable<? extends T> work);

    void transactionalStep(String name, Action work);

    /** Waits this long from when the method first got here. */
    void sleep(String name, Duration duration);

    /**
     * Takes the oldest {@linkplain Outbox#signal signal} of this name, or waits for one.
     *
     * @return nothing if none was sent before the timeout was over
     * @throws StepFailedException if the signal cannot be read as this type
     */
    <T> Optional<T> awaitSignal(String name, Class<T> type, Duration timeout);

    /** The same, with no timeout. */
    <T> T awaitSignal(String name, Class<T> type);

    /**
     * Sends a message to a queue exactly once, and waits for its end.
     *
     * @return what its listener returned, which may be null
     * @throws StepFailedException if it became a dead letter, was cancelled, expired or was a duplicate
     */
    <T extends @Nullable Object> T call(String name, Destination queue, Object payload, Class<T> type);

    /** The same, ignoring what the listener returns. */
    void call(String name, Destination queue, Object payload);

    /** Sends a message for each payload in one commit, and waits for the end of all. The results are in the payloads' order. */
    <T> List<CallResult<T>> callAll(String name, Destination queue, List<?> payloads, Class<T> type);
}
