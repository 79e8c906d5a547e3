package dev.txqueue;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Inspects and operates the queues of the whole cluster. Its calls commit on their own. */
public interface QueueAdmin {

    /** Exact counts, read fresh. */
    QueueStats stats(String queue);

    /** The queue's dead letters, oldest message first. */
    List<DeadLetter> deadLetters(String queue, int limit);

    /** A message or dead letter, or a message that history still holds. */
    Optional<MessageDetails> find(long id);

    /** Puts a dead letter back, with its attempts reset. Returns false if there is no such dead letter. */
    boolean redrive(long id);

    /** Redrives the queue's dead letters and returns their number. */
    long redriveAll(String queue);

    /** Deletes a dead letter and releases its ordering key. Returns false if there is no such dead letter. */
    boolean discard(long id);

    /** Deletes a waiting message. A running one is told to stop, and will not run again. */
    CancelResult cancel(long id);

    /** Stops new leases on every node until {@link #resume}. Running deliveries finish. */
    void pause(String queue);

    void pause(String queue, Duration duration);

    void resume(String queue);

    List<Subscription> subscriptions();

    /** Removes a subscription. A node that declares it creates it again when it starts. */
    boolean unsubscribe(String topic, String queue);
}
