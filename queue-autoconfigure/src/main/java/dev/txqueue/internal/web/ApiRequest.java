package dev.txqueue.internal.web;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * An admitted request for one operation.
 *
 * @param id the message id in the path, or 0 if the route has none
 */
record ApiRequest(HttpServletRequest request, Caller caller, long id, Input input) {

    String queue() {
        return input.required("queue");
    }

    /** The text, or null for a caller who may not see payloads. */
    @Nullable
    String reveal(@Nullable String content) {
        return caller.may(Right.PAYLOADS) ? content : null;
    }
}
