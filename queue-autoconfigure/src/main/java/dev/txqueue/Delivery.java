package dev.txqueue;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of a handler on a message.
 *
 * <p>Log lines, progress and checkpoints commit at once, apart from a transactional listener's own writes. They throw
 * {@link DeliveryStoppedException} if the lease is lost.
 */
public interface Delivery {

    long id();

    String queue();

    /** The payload's type name. Strings, bytes, maps, lists and JSON trees have none. */
    @Nullable
    String type();

    @Nullable
    String orderingKey();

    Map<String, String> headers();

    Instant enqueuedAt();

    /** The time of the tick, or null if no schedule sent this message. A catch-up run has that of the first one missed. */
    @Nullable
    Instant scheduledAt();

    /** One plus the message's failures so far. */
    int attempt();

    /** Whether an earlier delivery may have started. */
    boolean isRedelivered();

    /** Adds a line to the message's record, for operators. */
    void log(String line);

    void progress(long done, long total);

    /** Saves a state from which a later delivery of this message can resume. */
    void checkpoint(Object state);

    /** The state last saved by any delivery of this message. */
    <T> Optional<T> lastCheckpoint(Class<T> type);

    /**
     * Call this between the steps of a long job.
     *
     * @throws DeliveryStoppedException after a cancel, a timeout, a shutdown or a lost lease
     */
    void throwIfStopped();
}
