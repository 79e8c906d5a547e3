package dev.txqueue.internal.web;

import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Receiving, for consumers in other languages. A receipt is good on every node. */
record LeaseRoutes(QueueReceiver receiver) {

    private static final int MAX_LEASES = 1000;
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);

    List<Route> routes() {
        return List.of(
                Route.work("/receive", this::receive)
                        .needing(Right.ACT, Right.PAYLOADS)
                        .taking("queue", "max", "leaseDuration"),
                Route.work("/ack", call -> withLease(call, Lease::ack)).taking("receipt"),
                Route.work("/nack", this::nack).taking("receipt", "error"),
                Route.work("/extend", this::extend).taking("receipt", "leaseDuration"));
    }

    private JsonNode receive(ApiRequest call) {
        Input input = call.input();
        List<Lease> leases =
                receiver.receive(input.required("queue"), input.count("max", 1, MAX_LEASES), leaseDuration(input));
        ObjectNode result = Json.object();
        ArrayNode messages = result.putArray("messages");
        leases.forEach(lease -> decode(lease).ifPresent(payload -> messages.add(view(lease, payload))));
        return result;
    }

    private JsonNode nack(ApiRequest call) {
        Optional<String> error = call.input().text("error");
        return withLease(call, lease -> error.map(lease::nack).orElseGet(lease::nack));
    }

    private JsonNode extend(ApiRequest call) {
        Duration duration = leaseDuration(call.input());
        return withLease(call, lease -> lease.extend(duration));
    }

    private JsonNode withLease(ApiRequest call, Predicate<Lease> action) {
        Lease lease = receiver.resume(call.input().required("receipt"))
                .filter(action)
                .orElseThrow(() -> new Problem(HttpStatus.CONFLICT, "The lease has been settled or lost"));
        return Json.object().put("id", Json.id(lease.id()));
    }

    private static Duration leaseDuration(Input input) {
        return input.duration("leaseDuration").orElse(DEFAULT_LEASE);
    }

    /** A payload that the codec refuses fails alone, and does not strand the leases that were taken with it. */
    private static Optional<byte[]> decode(Lease lease) {
        try {
            return Optional.of(lease.payload(byte[].class));
        } catch (RuntimeException e) {
            lease.nack("The payload could not be decoded for an HTTP consumer: " + e);
            return Optional.empty();
        }
    }

    private static JsonNode view(Lease lease, byte[] payload) {
        ObjectNode view = Json.object()
                .put("id", Json.id(lease.id()))
                .put("receipt", lease.receipt())
                .put("queue", lease.queue())
                .put("type", lease.type())
                .put("orderingKey", lease.orderingKey())
                .put("enqueuedAt", Json.time(lease.enqueuedAt()))
                .put("attempt", lease.attempt())
                .put("redelivered", lease.isRedelivered())
                .putPOJO("headers", lease.headers());
        return Json.utf8(payload)
                .filter(Json::isValue)
                .map(json -> view.putRawValue("payload", new RawValue(json)))
                .orElseGet(() -> view.put("payloadBase64", Base64.getEncoder().encodeToString(payload)));
    }
}
