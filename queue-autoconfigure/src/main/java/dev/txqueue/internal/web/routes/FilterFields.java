package dev.txqueue.internal.web.routes;

import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.protocol.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The filter that  browsing and every change of many messages share.
 *
 * @param hasHeader a field of its own, so that a forgotten {@code headerValue} does not match every value
 */
record FilterFields(
        @Nullable String queue,
        @Nullable String type,
        @Nullable String key,
        @Nullable String headerName,
        @Nullable String headerValue,
        @Nullable String errorGroup,
        @Nullable String hasHeader,
        @Nullable String contains,
        @Nullable Instant sentFrom,
        @Nullable Instant sentUntil,
        @Nullable Instant endedFrom,
        @Nullable Instant endedUntil) {

    MessageFilter toRead(Set<MessageState> states, ApiRequest request) {
        // Whether something matches would confirm a guess at a header, a payload or an error.
        if (headerName != null || headerValue != null || errorGroup != null || contains != null) {
            request.caller().require(Right.PAYLOADS);
        }
        MessageFilter filter = (queue == null ? MessageFilter.all() : MessageFilter.inQueue(queue))
                .withState(states.toArray(MessageState[]::new));
        filter = type == null ? filter : filter.withType(type);
        filter = key == null ? filter : filter.withKey(key);
        filter = hasHeader == null ? filter : filter.withHeader(hasHeader);
        filter = contains == null ? filter : filter.withText(contains);
        filter = sentFrom == null && sentUntil == null ? filter : filter.sentBetween(sentFrom, sentUntil);
        filter = endedFrom == null && endedUntil == null ? filter : filter.endedBetween(endedFrom, endedUntil);
        if (headerName != null && headerValue != null) {
            filter = filter.withHeader(headerName, headerValue);
        } else if (headerName != null || headerValue != null) {
            throw Problem.required(headerName == null ? "headerName" : "headerValue");
        }
        if (errorGroup != null && !states.contains(MessageState.DEAD)) {
            throw Problem.badRequest("'errorGroup' matches only dead letters, so 'state' must include dead");
        }
        return errorGroup == null ? filter : filter.withErrorGroup(errorGroup);
    }

    /** A forgotten value must not widen a change to every queue. */
    MessageFilter toChange(Set<MessageState> states, @Nullable List<Long> ids, ApiRequest request) {
        request.fields().refuseNulls();
        MessageFilter filter = toRead(states, request);
        if (queue == null && headerName == null && ids == null) {
            throw Problem.badRequest("Give 'queue', or 'headerName' and 'headerValue', or 'ids'");
        }
        return ids == null ? filter : filter.withIds(ids);
    }
}
