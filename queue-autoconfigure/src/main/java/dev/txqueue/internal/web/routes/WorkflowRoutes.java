package dev.txqueue.internal.web.routes;

import static dev.txqueue.internal.web.routes.Route.get;
import static dev.txqueue.internal.web.routes.Route.post;

import dev.txqueue.MessagePage;
import dev.txqueue.QueueAdmin;
import dev.txqueue.WorkflowDetails;
import dev.txqueue.internal.web.protocol.Count;
import dev.txqueue.internal.web.protocol.Problem;
import dev.txqueue.internal.web.protocol.RawJson;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Showing and signalling workflows. */
record WorkflowRoutes(QueueAdmin admin, SendRoutes sending) {

    private record ListCalls(
            @Nullable Long after,

            @Count(otherwise = 50, max = MessagePage.LONGEST)
            int limit) {}

    private record Signal(
            String queue,
            String dedupKey,
            String name,
            @Nullable RawJson payload,
            byte @Nullable [] payloadBase64) {}

    private record SignalById(String name, @Nullable RawJson payload, byte @Nullable [] payloadBase64) {}

    List<Route> routes() {
        return List.of(
                get("/messages/{id}/workflow", this::find),
                get("/messages/{id}/calls", ListCalls.class, this::calls),
                post("/messages/{id}/signal", SignalById.class, this::signalById)
                        .upTo(sending.maxBodyBytes()),
                post("/signals", Signal.class, this::signal).upTo(sending.maxBodyBytes()));
    }

    private WorkflowDetails find(ApiRequest request) {
        return admin.workflow(request.id())
                .orElseThrow(() -> Problem.notFound(
                        "Message " + request.id() + " has no records, signals or parent, or it has ended"));
    }

    private Object calls(ListCalls in, ApiRequest request) {
        return Map.of(
                "calls", admin.workflowCalls(request.id(), Objects.requireNonNullElse(in.after(), 0L), in.limit()));
    }

    private Object signalById(SignalById in, ApiRequest request) {
        return Route.doneOrNotFound(
                admin.signal(request.id(), in.name(), SendRoutes.bytes(in.payload(), in.payloadBase64())),
                "There is no workflow " + request.id() + ", or it has ended");
    }

    private Object signal(Signal in, ApiRequest request) {
        return Route.doneOrNotFound(
                sending.outbox()
                        .signal(
                                in.queue(),
                                in.dedupKey(),
                                in.name(),
                                SendRoutes.bytes(in.payload(), in.payloadBase64())),
                "The queue has no unfinished workflow with that dedup key");
    }
}
