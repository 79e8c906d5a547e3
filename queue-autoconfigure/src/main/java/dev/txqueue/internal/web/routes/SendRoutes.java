package dev.txqueue.internal.web.routes;

import static dev.txqueue.internal.web.routes.Route.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.Priority;
import dev.txqueue.Recurrence;
import dev.txqueue.SendResult;
import dev.txqueue.internal.payload.TypedBytes;
import dev.txqueue.internal.web.protocol.Problem;
import dev.txqueue.internal.web.protocol.RawJson;
import dev.txqueue.internal.web.protocol.RequestFields;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Sending. The payload is never parsed into numbers, so it is stored digit for digit. */
record SendRoutes(Outbox outbox, long maxPayloadBytes) {

    /** Each header copies and measures those before it, so the limit in bytes alone would let a request run long. */
    private static final int MAX_HEADERS = 1000;

    record Send(@JsonUnwrapped To to, @JsonUnwrapped Message message) {}

    private record Batch(@JsonUnwrapped To to, List<Message> messages) {}

    private record To(@Nullable String queue, @Nullable String topic) {}

    private record Message(
            @Nullable String type,
            @Nullable RawJson payload,
            byte @Nullable [] payloadBase64,
            @Nullable JsonNode headers,
            @Nullable Duration delay,
            @Nullable Instant at,
            @Nullable Duration ttl,
            @Nullable Priority priority,
            @Nullable String orderingKey,
            @Nullable String group,
            @Nullable String dedupKey,
            @Nullable String debounceKey,
            @Nullable Duration quiet,
            @Nullable Duration longestWait) {}

    Route send() {
        return post("/messages", Send.class, this::send).upTo(maxBodyBytes());
    }

    Route sendAll() {
        return post("/messages/batch", Batch.class, this::sendAll).upTo(maxBodyBytes());
    }

    int maxBodyBytes() {
        return Math.toIntExact(maxPayloadBytes * 4 / 3 + RequestFields.MAX_BYTES);
    }

    private SendResult send(Send in, ApiRequest request) {
        return withOptions(destination(in.to()), in.message()).send(payload(in.message()));
    }

    void schedule(Send in, String name, Recurrence recurrence) {
        withOptions(destination(in.to()), in.message()).schedule(name, recurrence, payload(in.message()));
    }

    private Object sendAll(Batch in, ApiRequest request) {
        Destination to = destination(in.to());
        List<TypedBytes> payloads = new ArrayList<>();
        Map<TypedBytes, Destination> options = new IdentityHashMap<>();
        for (Message message : in.messages()) {
            payloads.add(Problem.within("messages", payloads.size(), () -> {
                TypedBytes payload = payload(message);
                options.put(payload, withOptions(to, message));
                return payload;
            }));
        }
        return Map.of("results", to.sendAll(payloads, (same, payload) -> requireNonNull(options.get(payload))));
    }

    private Destination destination(To in) {
        return either(
                "'queue' and 'topic'",
                in.queue() == null ? null : outbox.queue(in.queue()),
                in.topic() == null ? null : outbox.topic(in.topic()));
    }

    private static Destination withOptions(Destination plain, Message in) {
        Destination to = debounced(plain, in);
        to = in.delay() == null ? to : to.delay(in.delay());
        to = in.at() == null ? to : to.at(in.at());
        to = in.ttl() == null ? to : to.ttl(in.ttl());
        to = in.priority() == null ? to : to.priority(in.priority());
        to = in.orderingKey() == null ? to : to.orderingKey(in.orderingKey());
        to = in.group() == null ? to : to.group(in.group());
        to = in.dedupKey() == null ? to : to.dedupKey(in.dedupKey());
        return in.headers() == null ? to : withHeaders(to, in.headers());
    }

    private static Destination debounced(Destination to, Message in) {
        if (in.debounceKey() == null && in.quiet() == null && in.longestWait() == null) {
            return to;
        }
        if (in.debounceKey() == null || in.quiet() == null) {
            throw Problem.required(in.debounceKey() == null ? "debounceKey" : "quiet");
        }
        return in.longestWait() == null
                ? to.debounce(in.debounceKey(), in.quiet())
                : to.debounce(in.debounceKey(), in.quiet(), in.longestWait());
    }

    private static TypedBytes payload(Message in) {
        return new TypedBytes(in.type(), bytes(in.payload(), in.payloadBase64()));
    }

    static byte[] bytes(@Nullable RawJson payload, byte @Nullable [] base64) {
        return either(
                "'payload' and 'payloadBase64'",
                payload == null ? null : payload.text().getBytes(UTF_8),
                base64);
    }

    private static Destination withHeaders(Destination plain, JsonNode headers) {
        if (!headers.isObject() || !headers.valueStream().allMatch(JsonNode::isString)) {
            throw Problem.mustBe("headers", "an object whose values are strings");
        }
        if (headers.size() > MAX_HEADERS) {
            throw Problem.mustBe("headers", "an object with at most " + MAX_HEADERS + " names");
        }
        Destination to = plain;
        for (Map.Entry<String, JsonNode> header : headers.properties()) {
            to = to.header(header.getKey(), header.getValue().stringValue());
        }
        return to;
    }

    private static <T> T either(String names, @Nullable T one, @Nullable T other) {
        if ((one == null) == (other == null)) {
            throw Problem.badRequest("Give exactly one of " + names);
        }
        return one != null ? one : requireNonNull(other);
    }
}
