package dev.txqueue.internal.inbox;

import dev.txqueue.internal.broker.Feed;
import java.util.concurrent.Callable;

/**
 * Where one queue is filled from.
 *
 * @param useCodec whether payloads go through the application's codec, or are stored as they came
 */
public record Intake(String queue, String idHeader, String typeHeader, boolean useCodec, Callable<Feed> connect) {}
