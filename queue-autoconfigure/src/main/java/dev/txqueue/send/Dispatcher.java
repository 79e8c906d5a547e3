package dev.txqueue.send;

import dev.txqueue.Destination;
import dev.txqueue.SendResult;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where a {@link Destination} hands its messages. */
public interface Dispatcher {

    List<SendResult> send(Address address, List<?> payloads);

    <T> CompletableFuture<T> request(Address address, Object payload, Class<T> replyType, Duration timeout);
}
