package dev.txqueue;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** A queue or topic with send options. It is immutable, so it can be kept and shared between threads. */
public interface Destination {

    /** Makes the message due this long after it is sent, by the database's clock. Conflicts with {@link #at}. */
    Destination delay(Duration delay);

    /** Makes the message due at this time, or at once if the time has passed. Conflicts with {@link #delay}. */
    Destination at(Instant time);

    /** Drops the message if it has not started this long after it became due. */
    Destination ttl(Duration ttl);

    Destination priority(Priority priority);

    /** Runs the messages that share this key one at a time, in sending order. Conflicts with {@link #group}. */
    Destination orderingKey(String key);

    /** Runs at most {@code group-concurrency} of this group's messages at once, in no particular order. */
    Destination group(String group);

    /** Keeps only one of the messages sent to a queue with this key inside its {@code dedup-window}. */
    Destination dedupKey(String key);

    /** The same as {@link #debounce(String, Duration, Duration)}, with a longest wait of ten times the quiet period. */
    default Destination debounce(String key, Duration quiet) {
        Duration longestWait = Limits.duration("The quiet period", quiet).multipliedBy(10);
        return debounce(
                key, quiet, longestWait.compareTo(Limits.LONGEST_DURATION) > 0 ? Limits.LONGEST_DURATION : longestWait);
    }

    /**
     * Of the waiting messages with this key in a queue, runs only the latest: once none has been sent for the quiet period,
     * or the first has waited for the longest wait. They run one at a time. Conflicts with the other keys and with a delay.
     */
    Destination debounce(String key, Duration quiet, Duration longestWait);

    Destination header(String name, String value);

    /** For a topic, the result is that of the first copy kept, and a duplicate only if every copy was one. */
    SendResult send(Object payload);

    /** Sends all or none, in bulk. The results are in the order of the payloads. */
    List<SendResult> sendAll(List<?> payloads);

    /**
     * Sends all or none, each with options of its own, as a loop of sends in one transaction would.
     *
     * @param options is given this destination and a payload, and returns the destination for that payload
     */
    <T> List<SendResult> sendAll(List<T> payloads, BiFunction<Destination, ? super T, Destination> options);

    /**
     * Sends the payload at each tick of the recurrence, with this destination's options and headers. It creates or replaces
     * the destination's schedule of that name, in the caller's transaction. The same recurrence keeps its next run, and
     * another counts from now. A tick is left out while the last run has not ended.
     *
     * <p>It conflicts with {@link #dedupKey}, {@link #debounce}, {@link #delay} and {@link #at}.
     *
     * @see Outbox#unschedule
     */
    void schedule(String name, Recurrence recurrence, Object payload);

    /**
     * Sends to a queue and waits for what its listener returns. The future fails with a
     * {@link java.util.concurrent.TimeoutException} after the timeout, which is also the message's ttl, and with a
     * {@link RequestFailedException} if the message is cancelled or becomes a dead letter.
     *
     * @throws IllegalStateException inside a transaction, where no answer could come
     */
    <T> CompletableFuture<T> request(Object payload, Class<T> replyType, Duration timeout);
}
