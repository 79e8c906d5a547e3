package dev.txqueue.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.DeadLetter;
import dev.txqueue.MessageState;
import dev.txqueue.Priority;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.web.access.Users;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.routes.Route;
import dev.txqueue.internal.web.routes.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Holds the description to the routes. {@link Client} holds it to the answers. */
class OpenApiTest {

    private record Operation(String method, String path, Set<String> rights, Set<String> fields) {}

    /** A schedule reads these options of a send only to refuse them by name. */
    private static final Set<String> NOT_FOR_SCHEDULES =
            Set.of("delay", "at", "dedupKey", "debounceKey", "quiet", "longestWait");

    @Test
    void describesEveryRouteWithItsRightsAndFields() {
        List<Operation> described = new ArrayList<>();
        OpenApi.DOCUMENT
                .get("paths")
                .forEachEntry((path, methods) ->
                        methods.forEachEntry((method, operation) -> described.add(read(method, path, operation))));

        assertThat(new Routes(null, null, null, null, null, Users.NONE, 1).ofApi())
                .map(route ->
                        new Operation(route.method(), route.path(), words(route.rights().stream()), offered(route)))
                .containsExactlyInAnyOrderElementsOf(described);
    }

    @Test
    void listsEveryConstant() {
        assertThat(constants("State")).isEqualTo(words(Stream.of(MessageState.values())));
        assertThat(constants("RecordKind")).isEqualTo(words(Stream.of(WorkflowRecord.Kind.values())));
        assertThat(constants("RecordState")).isEqualTo(words(Stream.of(WorkflowRecord.State.values())));
        assertThat(constants("Priority")).isEqualTo(words(Stream.of(Priority.values())));
        assertThat(constants("Reason")).isEqualTo(words(Stream.of(DeadLetter.Reason.values())));
    }

    private static Set<String> offered(Route route) {
        return route.fields().stream()
                .filter(field -> !(route.path().equals("/schedules") && NOT_FOR_SCHEDULES.contains(field)))
                .collect(Collectors.toSet());
    }

    private static Operation read(String method, String path, JsonNode operation) {
        Stream<String> query = operation
                .path("parameters")
                .valueStream()
                .filter(parameter -> parameter.get("in").asString().equals("query"))
                .map(parameter -> parameter.get("name").asString());
        JsonNode schema = operation.at("/requestBody/content/application~1json/schema");
        JsonNode body = (schema.has("$ref")
                        ? OpenApi.DOCUMENT.at(schema.get("$ref").asString().substring(1))
                        : schema)
                .path("properties");
        return new Operation(
                method.toUpperCase(Locale.ROOT),
                path,
                strings(operation.get("x-rights")),
                Stream.concat(query, body.propertyNames().stream()).collect(Collectors.toSet()));
    }

    private static Set<String> constants(String schema) {
        return strings(OpenApi.DOCUMENT.at("/components/schemas/" + schema + "/enum"));
    }

    private static Set<String> strings(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).collect(Collectors.toSet());
    }

    private static Set<String> words(Stream<? extends Enum<?>> constants) {
        return constants.map(Json::word).collect(Collectors.toSet());
    }
}
