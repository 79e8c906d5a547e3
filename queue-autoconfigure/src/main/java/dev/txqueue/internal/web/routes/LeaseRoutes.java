package dev.txqueue.internal.web.routes;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static dev.txqueue.internal.web.routes.Route.post;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.txqueue.Lease;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.protocol.Count;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.protocol.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Receiving, for consumers in other languages. A receipt is good on every node. */
record LeaseRoutes(QueueReceiver receiver) {

    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);

    private record Receive(
            String queue,
            @Count(otherwise = 1, max = 1000) int max,
            @Nullable Duration leaseDuration) {}

    private record Ack(String receipt) {}

    private record Nack(String receipt, @Nullable String error) {}

    private record Extend(String receipt, @Nullable Duration leaseDuration) {}

    private record Settled(long id) {}

    private record LeaseView(
            long id,
            String receipt,
            String queue,
            @Nullable String type,
            @Nullable String orderingKey,
            Instant enqueuedAt,
            int attempt,
            boolean redelivered,
            Map<String, String> headers,
            @JsonInclude(NON_NULL) @JsonRawValue @Nullable String payload,
            @JsonInclude(NON_NULL) byte @Nullable [] payloadBase64) {}

    List<Route> routes() {
        return List.of(
                post("/receive", Receive.class, this::receive).needing(Right.ACT, Right.PAYLOADS),
                post("/ack", Ack.class, (ack, request) -> withLease(ack.receipt(), Lease::ack)),
                post("/nack", Nack.class, this::nack),
                post("/extend", Extend.class, this::extend));
    }

    private Object receive(Receive in, ApiRequest request) {
        List<Lease> leases =
                receiver.receive(in.queue(), in.max(), requireNonNullElse(in.leaseDuration(), DEFAULT_LEASE));
        return Map.of("messages", leases.stream().flatMap(LeaseRoutes::view).toList());
    }

    private Settled nack(Nack in, ApiRequest request) {
        String error = in.error();
        return withLease(in.receipt(), lease -> error == null ? lease.nack() : lease.nack(error));
    }

    private Settled extend(Extend in, ApiRequest request) {
        return withLease(in.receipt(), lease -> lease.extend(requireNonNullElse(in.leaseDuration(), DEFAULT_LEASE)));
    }

    private Settled withLease(String receipt, Predicate<Lease> action) {
        return receiver.resume(receipt)
                .filter(action)
                .map(lease -> new Settled(lease.id()))
                .orElseThrow(() -> new Problem(HttpStatus.CONFLICT, "The lease has been settled or lost"));
    }

    /** A payload that the codec refuses fails alone, and does not strand the leases that were taken with it. */
    private static Stream<LeaseView> view(Lease lease) {
        byte[] payload;
        try {
            payload = lease.payload(byte[].class);
        } catch (RuntimeException e) {
            lease.nack("The payload could not be decoded for an HTTP consumer: " + e);
            return Stream.empty();
        }
        String json = Json.utf8(payload).filter(Json::isValue).orElse(null);
        return Stream.of(new LeaseView(
                lease.id(),
                lease.receipt(),
                lease.queue(),
                lease.type(),
                lease.orderingKey(),
                lease.enqueuedAt(),
                lease.attempt(),
                lease.isRedelivered(),
                lease.headers(),
                json,
                json == null ? payload : null));
    }
}
