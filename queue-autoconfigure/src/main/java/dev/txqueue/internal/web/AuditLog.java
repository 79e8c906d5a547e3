package dev.txqueue.internal.web;

import dev.txqueue.Limits;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.routes.ApiRequest;
import dev.txqueue.internal.web.routes.Route;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.ObjectWriter;

/** Logs who changed what. The request is logged first, so that a long purge has a name on it while it runs. */
final class AuditLog {

    private static final Logger log = LoggerFactory.getLogger("dev.txqueue.audit");

    /** A caller's text is quoted, so that it cannot start a line of its own. */
    private static final ObjectWriter QUOTED = Json.WITHOUT_CONTENT.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

    private AuditLog() {}

    static Object run(Route route, ApiRequest request) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String name : route.fields()) {
            request.fields().json(name).ifPresent(json -> values.put(name, loggable(name, json)));
        }
        String who = QUOTED.writeValueAsString(request.caller().name());
        String what =
                route.path().replace("{id}", Long.toString(request.id())) + " " + QUOTED.writeValueAsString(values);
        log.info(
                "{} at {} asks for {}",
                who,
                QUOTED.writeValueAsString(request.http().getRemoteAddr()),
                what);
        String outcome = "failed";
        try {
            Object result = route.action().apply(request);
            outcome = "done " + QUOTED.writeValueAsString(result);
            return result;
        } finally {
            log.info("{} asked for {}: {}", who, what, outcome);
        }
    }

    private static String loggable(String name, String json) {
        if (Json.CONTENT.contains(name)) {
            return "(not logged)";
        }
        String text = json.startsWith("\"") ? Json.MAPPER.readValue(json, String.class) : json;
        return StringUtils.truncate(text, Limits.KEY_LENGTH);
    }
}
