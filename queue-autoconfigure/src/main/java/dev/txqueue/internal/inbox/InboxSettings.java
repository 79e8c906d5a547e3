package dev.txqueue.internal.inbox;

import dev.txqueue.internal.broker.RecordReader;
import java.util.concurrent.Callable;

/**
 * Where one queue is filled from.
 *
 * @param useCodec whether payloads go through the application's codec, or are stored as they came
 */
public record InboxSettings(
        String queue, String idHeader, String typeHeader, boolean useCodec, Callable<RecordReader> connect) {}
