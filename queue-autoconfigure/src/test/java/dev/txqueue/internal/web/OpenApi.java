package dev.txqueue.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.internal.web.protocol.Json;
import java.util.List;
import java.util.Locale;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** The shipped description. */
final class OpenApi {

    static final JsonNode DOCUMENT =
            Json.MAPPER.valueToTree(new Yaml().load(RequestRouter.class.getResourceAsStream("openapi.yaml")));

    private OpenApi() {}

    /** Requires every field of an answer to be described, with its type. */
    static void checkAnswer(String method, String path, JsonNode answer) {
        JsonNode operation = DOCUMENT.get("paths")
                .required(path.replaceAll("\\d+", "{id}"))
                .required(method.toLowerCase(Locale.ROOT));
        check(path, answer, operation.requiredAt("/responses/200/content/application~1json/schema"));
    }

    static JsonNode resolve(JsonNode node) {
        return node.has("$ref")
                ? DOCUMENT.requiredAt(node.get("$ref").asString().substring(1))
                : node;
    }

    private static void check(String where, JsonNode value, JsonNode reference) {
        JsonNode schema = resolve(reference);
        assertThat(schema.isObject()).as("%s is described", where).isTrue();
        if (schema.has("oneOf")) {
            check(where, value, schema.get("oneOf").get(value.isNull() ? 1 : 0));
        } else if (schema.has("enum")) {
            assertThat(schema.get("enum").values()).as(where).contains(value);
        } else if (schema.has("type")) {
            JsonNode type = schema.get("type");
            List<JsonNode> allowed = type.isArray() ? List.copyOf(type.values()) : List.of(type);
            assertThat(allowed).as(where).extracting(JsonNode::asString).contains(typeOf(value));
            if (value.isArray()) {
                value.forEach(item -> check(where + "[]", item, schema.path("items")));
            }
            value.forEachEntry((name, field) -> check(where + "." + name, field, property(schema, name)));
        }
    }

    private static JsonNode property(JsonNode schema, String name) {
        if (schema.path("properties").has(name)) {
            return schema.get("properties").get(name);
        }
        return schema.has("allOf")
                ? property(resolve(schema.get("allOf").get(0)), name)
                : schema.path("additionalProperties");
    }

    private static String typeOf(JsonNode value) {
        return value.isIntegralNumber() ? "integer" : value.getNodeType().name().toLowerCase(Locale.ROOT);
    }
}
