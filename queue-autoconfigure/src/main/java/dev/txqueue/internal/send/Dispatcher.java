package dev.txqueue.internal.send;

import dev.txqueue.Destination;
import dev.txqueue.SendResult;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where a {@link Destination} hands its messages. */
public interface Dispatcher {

    List<SendResult> send(DestinationOptions address, List<?> payloads);

    <T> CompletableFuture<T> request(DestinationOptions address, Object payload, Class<T> replyType, Duration timeout);
}
