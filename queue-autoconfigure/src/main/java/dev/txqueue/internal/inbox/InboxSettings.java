package dev.txqueue.internal.inbox;

import dev.txqueue.internal.broker.RecordReader;
import org.jspecify.annotations.Nullable;

/**
 * Where one queue is filled from.
 *
 * @param idHeader null for the relay's id
 * @param useCodec whether payloads go through the application's codec, or are stored as they came
 */
public record InboxSettings(
        String queue,
        @Nullable String idHeader,
        String typeHeader,
        boolean useCodec,
        RecordReader.Connector connector) {}
