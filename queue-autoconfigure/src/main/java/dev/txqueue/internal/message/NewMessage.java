package dev.txqueue.internal.message;

import dev.txqueue.internal.jdbc.Sql;
import org.jspecify.annotations.Nullable;

/**
 * A checked and encoded message on its way in.
 *
 * @param toTopic whether {@code destination} is a topic. One that reaches the insert so has no subscriber
 */
public record NewMessage(String destination, boolean toTopic, SendOptions options, Content content) {

    public static NewMessage toQueue(String queue, SendOptions options, Content content) {
        return new NewMessage(queue, false, options, content);
    }

    /** The dedup key that it must take before it is stored. */
    public @Nullable String keyToClaim() {
        return toTopic ? null : options.dedupKey();
    }

    public Lane lane() {
        return new Lane(destination, options.orderingKey(), options.group(), options.debounceKey());
    }

    public int initialState() {
        return toTopic ? State.DEAD : options.startsBlocked() ? State.BLOCKED : State.WAITING;
    }

    /** Gives the whole message to a statement that inserts it. */
    public Sql bindTo(Sql insert) {
        return content.bindTo(options.bindTo(insert)).with("queue", destination).with("state", initialState());
    }
}
