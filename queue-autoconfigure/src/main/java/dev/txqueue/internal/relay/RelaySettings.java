package dev.txqueue.internal.relay;

import dev.txqueue.internal.broker.Publisher;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Where one queue is relayed to.
 *
 * @param topic the topic that the queue subscribes to, if any
 * @param connect gives a publisher once the broker has answered
 */
public record RelaySettings(String queue, @Nullable String topic, int batchSize, Callable<Publisher> connect) {}
