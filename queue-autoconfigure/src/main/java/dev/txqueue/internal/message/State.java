package dev.txqueue.internal.message;

import dev.txqueue.MessageState;
import org.jspecify.annotations.Nullable;

/** The values of {@code message.state}. Whatever holds an ordering key sorts before what waits for it. */
public final class State {

    public static final int WAITING = 0;
    public static final int RUNNING = 1;
    public static final int DEAD_HOLDING_KEY = 2;
    public static final int BLOCKED = 3;
    public static final int DEAD = 4;

    private State() {}

    public static MessageState shown(int state, long dueAt, @Nullable String orderingKey, long now) {
        return switch (state) {
            case WAITING -> dueAt <= now ? MessageState.READY : MessageState.SCHEDULED;
            case RUNNING -> MessageState.RUNNING;
            case BLOCKED -> dueAt <= now || orderingKey != null ? MessageState.BLOCKED : MessageState.SCHEDULED;
            default -> MessageState.DEAD;
        };
    }
}
