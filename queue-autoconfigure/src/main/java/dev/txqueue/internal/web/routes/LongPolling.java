package dev.txqueue.internal.web.routes;

import dev.txqueue.Lease;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Waits for messages without a thread, and completes with none when the wait is over. */
@FunctionalInterface
public interface LongPolling {

    CompletableFuture<List<Lease>> await(String queue, int max, Duration leaseDuration, Duration wait);
}
