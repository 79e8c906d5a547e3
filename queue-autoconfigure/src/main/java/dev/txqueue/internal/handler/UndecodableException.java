package dev.txqueue.internal.handler;

import org.jspecify.annotations.Nullable;

/** A message does not fit its handler. The text is stored but never logged, since it may quote the payload. */
public final class UndecodableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public UndecodableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
