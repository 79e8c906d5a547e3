package dev.txqueue.internal.web;

import dev.txqueue.Outbox;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueReceiver;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes over TxQueue's beans. The dashboard has those of the API, but for receiving. */
public record Operations(
        QueueAdmin admin, QueueHealth health, Outbox outbox, QueueReceiver receiver, long maxPayloadBytes) {

    List<Route> ofApi(Users users) {
        Route send = new SendRoutes(outbox, maxPayloadBytes).send();
        return Stream.concat(shared(users, send), new LeaseRoutes(receiver).routes().stream())
                .toList();
    }

    List<Route> ofDashboard(Users users) {
        return shared(users, new SendRoutes(outbox, maxPayloadBytes).send().withAudit())
                .toList();
    }

    private Stream<Route> shared(Users users, Route send) {
        return Stream.of(
                        List.of(
                                Route.view("/caller", call -> caller(call, users))
                                        .needing(),
                                send),
                        new ClusterRoutes(admin, health).routes(),
                        new MessageRoutes(admin).routes(),
                        new DeadLetterRoutes(admin).routes())
                .flatMap(List::stream);
    }

    private static JsonNode caller(ApiRequest call, Users users) {
        ObjectNode view = Json.object().put("name", call.caller().name());
        new TreeSet<>(call.caller().rights()).stream().map(Json::word).forEach(view.putArray("rights")::add);
        users.csrf(call.request())
                .ifPresent(csrf ->
                        view.putObject("csrf").put("header", csrf.header()).put("token", csrf.token()));
        return view;
    }
}
