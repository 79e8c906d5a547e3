package dev.txqueue.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.txqueue.Destination;
import dev.txqueue.Outbox;
import dev.txqueue.Priority;
import dev.txqueue.SendResult;
import dev.txqueue.internal.payload.TypedBytes;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Sending. The payload is never parsed into numbers, so it is stored digit for digit. */
record SendRoutes(Outbox outbox, long maxPayloadBytes) {

    /** Each header copies and measures those before it, so the limit in bytes alone would let a request run long. */
    private static final int MAX_HEADERS = 1000;

    Route send() {
        return Route.work("/messages", call -> send(call.input()))
                .upTo(Math.toIntExact(maxPayloadBytes * 4 / 3 + Route.BODY_BYTES))
                .taking(
                        "queue",
                        "topic",
                        "type",
                        "payload",
                        "payloadBase64",
                        "headers",
                        "delay",
                        "at",
                        "ttl",
                        "priority",
                        "orderingKey",
                        "group",
                        "dedupKey");
    }

    static JsonNode view(SendResult result) {
        return Json.object().put("id", Json.id(result.id())).put("duplicate", result.duplicate());
    }

    private JsonNode send(Input input) {
        Destination to = either(
                "'queue' and 'topic'",
                input.text("queue").map(outbox::queue),
                input.text("topic").map(outbox::topic));
        to = input.duration("delay").map(to::delay).orElse(to);
        to = input.time("at").map(to::at).orElse(to);
        to = input.duration("ttl").map(to::ttl).orElse(to);
        to = input.choice("priority", Priority.class).map(to::priority).orElse(to);
        to = input.text("orderingKey").map(to::orderingKey).orElse(to);
        to = input.text("group").map(to::group).orElse(to);
        to = input.text("dedupKey").map(to::dedupKey).orElse(to);
        for (Map.Entry<String, String> header :
                input.texts("headers", MAX_HEADERS).entrySet()) {
            to = to.header(header.getKey(), header.getValue());
        }
        byte[] payload = either(
                "'payload' and 'payloadBase64'",
                input.json("payload").map(json -> json.getBytes(UTF_8)),
                input.base64("payloadBase64"));
        return view(to.send(new TypedBytes(input.text("type").orElse(null), payload)));
    }

    private static <T> T either(String names, Optional<T> one, Optional<T> other) {
        if (one.isPresent() == other.isPresent()) {
            throw Problem.badRequest("Give exactly one of " + names);
        }
        return one.or(() -> other).orElseThrow();
    }
}
