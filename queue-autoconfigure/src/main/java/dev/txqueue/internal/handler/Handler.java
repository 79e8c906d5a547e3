package dev.txqueue.internal.handler;

import dev.txqueue.Delivery;
import dev.txqueue.internal.message.StoredMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Code that messages are delivered to. */
public interface Handler {

    /** The most messages in one call, or zero for a handler of single messages. */
    int batchSize();

    /** The transaction that the call and its ack share, if there is one. */
    default @Nullable HandlerTransaction transaction() {
        return null;
    }

    /** Whether the call's writes and its ack are one commit. */
    default boolean isTransactional() {
        return transaction() != null;
    }

    /**
     * Prepares one message for {@link #invoke}, or returns null if there is nothing to do about it.
     *
     * @throws UndecodableException if no retry could help
     */
    @Nullable
    Object bind(Delivery delivery, StoredMessage message);

    /** Returns the reply, an {@link AsyncResults asynchronous result} that gives it, or null. */
    @Nullable
    Object invoke(List<Object> bound, List<Delivery> deliveries) throws Throwable;

    /** The exceptions that make a dead letter at once, as a failure or as one of its causes. */
    default List<Class<? extends Throwable>> noRetryFor() {
        return List.of();
    }

    /** While this is false, the node leases nothing from the handler's queue. */
    default boolean isAvailable() {
        return true;
    }
}
