package dev.txqueue.internal.payload;

import dev.txqueue.Limits;
import org.jspecify.annotations.Nullable;

/** A payload from another language: sent as a {@code byte[]} would be, under a type name that no class supplies. */
@SuppressWarnings("ArrayRecordComponent")
public record TypedBytes(@Nullable String type, byte[] bytes) {

    public TypedBytes {
        type = type == null ? null : Limits.destination("The type name", type);
    }
}
