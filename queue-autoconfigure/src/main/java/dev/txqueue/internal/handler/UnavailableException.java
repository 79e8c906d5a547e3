package dev.txqueue.internal.handler;

import org.jspecify.annotations.Nullable;

/** What a handler works on is out of reach. The message goes back to its place, with no attempt spent. */
public final class UnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public UnavailableException(@Nullable Throwable cause) {
        super(null, cause, false, false);
    }
}
