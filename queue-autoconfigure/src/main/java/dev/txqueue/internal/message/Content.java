package dev.txqueue.internal.message;

import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import org.jspecify.annotations.Nullable;

/**
 * One message of a send.
 *
 * @param headers as {@link Headers} writes them
 */
public record Content(
        @Nullable String type,
        @Nullable String headers,
        Encoded payload,
        @Nullable Long ttl,
        boolean atMostOnce) {}
