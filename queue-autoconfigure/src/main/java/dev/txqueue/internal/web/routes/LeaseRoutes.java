package dev.txqueue.internal.web.routes;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static dev.txqueue.internal.web.routes.Route.post;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.txqueue.Lease;
import dev.txqueue.LeaseOutcome;
import dev.txqueue.Limits;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.protocol.Count;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.protocol.LateResult;
import dev.txqueue.internal.web.protocol.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Receiving, for consumers in other languages. A receipt is good on every node. */
record LeaseRoutes(QueueReceiver receiver, LongPolling polls) {

    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private record Receive(
            String queue,
            @Count(otherwise = 1, max = 1000) int max,
            @Nullable Duration leaseDuration,
            @Nullable Duration maxWait) {}

    private record Ack(String receipt) {}

    private record Nack(
            String receipt,
            @Nullable String error,
            @Nullable Duration retryAfter) {}

    private record Settle(
            @Nullable List<String> ack, @Nullable List<Nack> nack) {}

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
                post("/settle", Settle.class, this::settle),
                post("/extend", Extend.class, this::extend));
    }

    private Object receive(Receive in, ApiRequest request) {
        Duration lease =
                Limits.positiveDuration("leaseDuration", requireNonNullElse(in.leaseDuration(), DEFAULT_LEASE));
        Duration wait = requireNonNullElse(in.maxWait(), Duration.ZERO);
        // A server cannot tell that a client has gone. With longer waits, a message could pass from one such poll to
        // the next.
        if (wait.isNegative() || wait.compareTo(MAX_WAIT) > 0 || wait.compareTo(lease) > 0) {
            throw Problem.mustBe("maxWait", "from zero to 5m, and no longer than leaseDuration");
        }
        List<Lease> leases = receiver.receive(in.queue(), in.max(), lease);
        return leases.isEmpty() && !wait.isZero()
                ? new LateResult<>(() -> polls.await(in.queue(), in.max(), lease, wait), LeaseRoutes::received)
                : received(leases);
    }

    private static Object received(List<Lease> leases) {
        return Map.of("messages", leases.stream().flatMap(LeaseRoutes::view).toList());
    }

    private Settled nack(Nack in, ApiRequest request) {
        String error = requireNonNullElse(in.error(), LeaseOutcome.NO_REASON);
        Duration wait = in.retryAfter();
        return withLease(in.receipt(), lease -> wait == null ? lease.nack(error) : lease.nack(error, wait));
    }

    private Object settle(Settle in, ApiRequest request) {
        List<LeaseOutcome> outcomes = Stream.concat(
                        requireNonNullElse(in.ack(), List.<String>of()).stream().map(LeaseOutcome::ack),
                        requireNonNullElse(in.nack(), List.<Nack>of()).stream()
                                .map(it -> LeaseOutcome.nack(
                                        it.receipt(),
                                        requireNonNullElse(it.error(), LeaseOutcome.NO_REASON),
                                        it.retryAfter())))
                .toList();
        List<Boolean> settled = receiver.settle(outcomes);
        return Map.of(
                "lost",
                IntStream.range(0, outcomes.size())
                        .filter(i -> !settled.get(i))
                        .mapToObj(i -> outcomes.get(i).receipt())
                        .toList());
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
