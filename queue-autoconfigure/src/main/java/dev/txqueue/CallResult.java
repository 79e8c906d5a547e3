package dev.txqueue;

import org.jspecify.annotations.Nullable;

/**
 * How one of the calls of {@link Workflow#callAll} ended.
 *
 * @param value what its listener returned, or null if that was nothing or the call failed
 * @param error why the call failed, or null
 */
public record CallResult<T>(@Nullable T value, @Nullable String error) {

    public boolean succeeded() {
        return error == null;
    }
}
