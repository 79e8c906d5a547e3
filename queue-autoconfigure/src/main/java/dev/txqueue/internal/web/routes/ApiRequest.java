package dev.txqueue.internal.web.routes;

import dev.txqueue.internal.web.access.Caller;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.protocol.RequestFields;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * An admitted request for one operation.
 *
 * @param id the id in the path, or 0 if the route has none
 */
public record ApiRequest(HttpServletRequest http, Caller caller, long id, RequestFields fields) {

    /** The text, or null for a caller who may not see payloads. The fields in {@link Json#CONTENT} need no call. */
    @Nullable
    String reveal(String content) {
        return caller.may(Right.PAYLOADS) ? content : null;
    }
}
