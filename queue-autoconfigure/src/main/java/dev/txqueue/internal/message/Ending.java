package dev.txqueue.internal.message;

import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.observation.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * A message has been deleted, or has become a dead letter.
 *
 * @param message as it stood before. If that is a dead letter, it has been discarded
 * @param result what its listener returned
 * @param error why it gave no result, as a clause such as "it was cancelled", or null if it was acknowledged
 */
public record Ending(
        MessageRow message,
        Outcome outcome,
        @Nullable Encoded result,
        @Nullable String error) {}
