package dev.txqueue.internal.jdbc;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs work on a connection, and sends the wake-ups that it owes once it has committed. */
public interface Sessions {

    /** How long a call of TxQueue's own may wait for the database's answer. */
    Duration DEADLINE = Duration.ofSeconds(10);

    /** Runs work whose statements each commit alone. */
    <T extends @Nullable Object> T call(Function<Session, T> work);

    /** Runs work in one READ COMMITTED transaction. */
    <T extends @Nullable Object> T transact(Function<Session, T> work);

    default void change(Consumer<Session> work) {
        transact(session -> {
            work.accept(session);
            return true;
        });
    }

    /** The same connections, with another deadline. */
    Sessions within(Duration deadline);
}
