package dev.txqueue;

/**
 * Sends messages that commit or roll back with the caller's transaction. With no transaction, or from an after-commit
 * callback, a message commits on its own.
 *
 * <p>Bad input throws {@link IllegalArgumentException} before any SQL runs, so the transaction stays usable. A
 * transaction that is read-only or does not cover the queue's database throws {@link IllegalStateException}.
 */
public interface Outbox {

    /** Sends to a queue, whose listeners compete for the message. */
    default SendResult send(String queue, Object payload) {
        return queue(queue).send(payload);
    }

    /** Copies the message into every queue that is subscribed to the topic. */
    default SendResult publish(String topic, Object payload) {
        return topic(topic).send(payload);
    }

    /** A queue to send to with options. */
    Destination queue(String name);

    /** A topic to publish to with options. */
    Destination topic(String name);

    /** Cancels what waits with this dedup or debounce key, in the caller's transaction. The key is free afterwards. */
    CancelResult cancel(String queue, String dedupKey);

    /**
     * Gives a signal to the unfinished {@link Workflow} with this dedup key, in the caller's transaction. It is kept until
     * the workflow awaits it, also by one that has yet to start or is a dead letter.
     *
     * @return false if the queue has no message with the key
     */
    boolean signal(String queue, String dedupKey, String name, Object payload);

    /**
     * Removes a queue's or topic's {@linkplain Destination#schedule schedule}, in the caller's transaction. A tick that has
     * been sent still runs.
     *
     * @return whether there was such a schedule
     */
    boolean unschedule(String destination, String name);
}
