package dev.txqueue.internal.web;

import dev.txqueue.Limits;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.node.ObjectNode;

/** Logs who changed what. The request is logged first, so that a long purge has a name on it while it runs. */
final class Audit {

    private static final Logger log = LoggerFactory.getLogger("dev.txqueue.audit");

    /** A caller's text is quoted, so that it cannot start a line of its own. */
    private static final ObjectWriter QUOTED = Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

    private static final Set<String> CONTENT = Set.of("payload", "payloadBase64", "headers", "headerValue", "error");

    private Audit() {}

    static JsonNode record(Route route, ApiRequest call, Supplier<JsonNode> action) {
        ObjectNode values = Json.object();
        for (String name : route.fields()) {
            if (call.input().json(name).isPresent()) {
                String value =
                        CONTENT.contains(name) ? "(not logged)" : call.input().required(name);
                values.put(name, StringUtils.truncate(value, Limits.KEY_LENGTH));
            }
        }
        String who = QUOTED.writeValueAsString(call.caller().name());
        String what = route.path().replace("{id}", Json.id(call.id())) + " " + QUOTED.writeValueAsString(values);
        log.info(
                "{} at {} asks for {}",
                who,
                QUOTED.writeValueAsString(call.request().getRemoteAddr()),
                what);
        String outcome = "failed";
        try {
            JsonNode result = action.get();
            outcome = "done " + QUOTED.writeValueAsString(result);
            return result;
        } finally {
            log.info("{} asked for {}: {}", who, what, outcome);
        }
    }
}
