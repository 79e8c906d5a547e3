package dev.txqueue.internal.send;

import dev.txqueue.Destination;
import dev.txqueue.Recurrence;
import dev.txqueue.SendResult;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Where a {@link Destination} hands its messages: the database, or the test kit's record. */
public interface Dispatcher {

    /** @param drafts makes the messages one by one, since all together might not fit the heap */
    List<SendResult> send(String destination, int count, Supplier<Stream<Draft>> drafts);

    void schedule(String name, Recurrence recurrence, Draft tick);

    <T> CompletableFuture<T> request(Draft request, Class<T> replyType, Duration timeout);
}
