package dev.txqueue;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Inspects and operates the queues of the whole cluster. Its calls commit on their own. */
public interface QueueAdmin {

    /** The queues that have messages, a listener, a subscription or a pause, by name. Counts are capped and cached. */
    List<QueueSummary> queues();

    /** The settings under which live nodes listen to the queue. There is one entry unless they differ. */
    List<QueueSettings> settings(String queue);

    /** Exact counts, read fresh. */
    QueueStats stats(String queue);

    /** The queue's dead letters, oldest message first. */
    List<DeadLetter> deadLetters(String queue, int limit);

    /** The queue's dead letters, grouped by error. */
    DeadLetterGroups deadLetterGroups(String queue);

    /** The ordering keys that the queue's dead letters hold back, oldest message first. */
    List<HeldKey> heldKeys(String queue, int limit);

    /**
     * Lists what matches, with a bounded amount of work. One queue is listed state by state, and all queues newest
     * first. History comes last, newest first.
     *
     * @param cursor null, or {@link MessagePage#next} of the page before
     * @param limit up to {@link MessagePage#LONGEST}
     */
    MessagePage browse(MessageFilter filter, @Nullable String cursor, int limit);

    /** A message or dead letter, or a message that history still holds. */
    Optional<MessageDetails> find(long id);

    /** A workflow's records and wait, or a call's parent. Empty for a message that has no record, signal or parent. */
    Optional<WorkflowDetails> workflow(long id);

    /**
     * A workflow's calls, in the order of their sending.
     *
     * @param after zero, or the id of the last call of the page before
     * @param limit up to {@link MessagePage#LONGEST}
     */
    List<WorkflowCall> workflowCalls(long id, long after, int limit);

    /** As {@link Outbox#signal}, for a workflow that need have no dedup key. Returns false if the message has ended. */
    boolean signal(long id, String name, Object payload);

    /** The latest message with this dedup or debounce key in the queue or its history. */
    Optional<MessageDetails> find(String queue, String dedupKey);

    /** Sends a message from history again, with a new id and no dedup key. Empty if history does not hold it. */
    Optional<SendResult> replay(long id);

    /** Replays the messages in history that match, oldest first, and returns their number. */
    long replayMatching(MessageFilter filter);

    /**
     * Moves the waiting messages and dead letters that match to another queue, and returns their number. Ids, due times
     * and order within a key stay. So a message is not moved while one of its key is running, or an earlier one stays.
     */
    long move(MessageFilter filter, String queue);

    /**
     * One part of a long move, with a filter that names some of its {@linkplain MessageFilter#withIds ids}. So that no key
     * is split, the rest of their keys go along, if they match in all else and have an id up to {@code keysUpTo}.
     */
    long move(MessageFilter filter, String queue, long keysUpTo);

    /** Puts a dead letter back, with its attempts reset. Returns false if there is no such dead letter. */
    boolean redrive(long id);

    /** Redrives the queue's dead letters and returns their number. */
    long redriveAll(String queue);

    /** Redrives the dead letters that match and returns their number. */
    long redriveMatching(MessageFilter filter);

    /** Deletes a dead letter and releases its ordering key. Returns false if there is no such dead letter. */
    boolean discard(long id);

    /** Discards the queue's dead letters and returns their number. */
    long discardAll(String queue);

    /** Makes a delayed message or a retry due now. It still waits for its key. Returns false if nothing was delayed. */
    boolean runNow(long id);

    /** Cancels the queue's ready, scheduled and blocked messages, and returns their number. */
    long purge(String queue);

    /** Cancels the messages that match, discards such dead letters and erases such history. Returns their number. */
    long purgeMatching(MessageFilter filter);

    /** Deletes a waiting message. A running one is told to stop, and will not run again. */
    CancelResult cancel(long id);

    /** Stops new leases on every node until {@link #resume}. Running deliveries finish. */
    void pause(String queue);

    void pause(String queue, Duration duration);

    void resume(String queue);

    /** Holds back one group on every node until {@link #resumeGroup}. Its running deliveries finish. */
    void pauseGroup(String queue, String group);

    void pauseGroup(String queue, String group, Duration duration);

    void resumeGroup(String queue, String group);

    /**
     * The queue's groups that are paused or out of permits, by name.
     *
     * @param after null, or the last group of the page before
     * @param limit up to {@link MessagePage#LONGEST}
     */
    List<LimitedGroup> limitedGroups(String queue, @Nullable String after, int limit);

    /** The queue's groups in which most messages wait for their turn, the largest first. */
    List<GroupBacklog> groupBacklogs(String queue, int limit);

    List<Subscription> subscriptions();

    /** Removes a subscription. A node that declares it creates it again when it starts. */
    boolean unsubscribe(String topic, String queue);

    /** All schedules. Where there may be many, page through them instead. */
    List<ScheduleSummary> schedules();

    /**
     * A page of schedules, by queue and name, or by name first if there is a prefix.
     *
     * @param queue a queue or topic, or null for all
     * @param namePrefix what their names start with, or null
     * @param cursor the last page's {@link SchedulePage#next}, or null for the first
     */
    SchedulePage schedules(@Nullable String queue, @Nullable String namePrefix, @Nullable String cursor, int limit);

    /** The same as {@link #runSchedule(String, String)}, for the schedule that the queue's listener declares. */
    default Optional<SendResult> runSchedule(String queue) {
        return runSchedule(queue, ScheduleSummary.OF_LISTENER);
    }

    /**
     * Sends a run of a schedule now, even if it is paused. Its next run stays, unless a fixed delay puts it later. The
     * result is a duplicate if the last run has not ended, and empty if there is no such schedule.
     */
    Optional<SendResult> runSchedule(String queue, String name);

    /** Stops a schedule's ticks, even if it is declared again. Returns false if there is no such schedule. */
    boolean pauseSchedule(String queue, String name);

    /** Lets a paused schedule go on, with no catch-up run. Returns false if there is no such schedule. */
    boolean resumeSchedule(String queue, String name);

    /** Returns false if there is no such schedule. A node whose listener declares it creates it again when it starts. */
    boolean removeSchedule(String queue, String name);

    /** The nodes that have sent a heartbeat lately, by name. */
    List<NodeSummary> nodes();

    /** Every finished step of the last {@code window} over all queues, oldest first. */
    List<Throughput> throughput(Duration window);

    List<Throughput> throughput(String queue, Duration window);
}
