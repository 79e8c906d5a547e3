package dev.txqueue.internal.web.protocol;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;

/** A request's named values, from the query of a GET or the body of a POST. Each is kept as the JSON that was sent. */
public final class RequestFields {

    /** Room for the largest headers and keys, even with every character escaped. */
    public static final int MAX_BYTES = 512 * 1024;

    private static final int MAX_ELEMENTS = 1000;

    private final List<String> known;
    private final Map<String, String> values = new HashMap<>();

    private RequestFields(List<String> known) {
        this.known = known;
    }

    public static RequestFields read(HttpServletRequest request, List<String> known, int maxBytes) throws IOException {
        RequestFields fields = new RequestFields(known);
        if (request.getMethod().equals("GET")) {
            request.getParameterMap()
                    .forEach((name, all) ->
                            Stream.of(all).forEach(value -> fields.add(name, Json.MAPPER.writeValueAsString(value))));
        } else if (StringUtils.hasLength(request.getQueryString())) {
            // Ignoring it would widen a purge whose filter was put in the wrong place.
            throw Problem.badRequest("A POST takes its values in a JSON body, not in the query");
        } else {
            String body =
                    Json.utf8(body(request, maxBytes)).orElseThrow(() -> Problem.badRequest("The body is not UTF-8"));
            fields.addAll(body.startsWith("\uFEFF") ? body.substring(1) : body);
        }
        return fields;
    }

    /** The fields of each object in an array, which is a value that has been read from a body. */
    static List<RequestFields> ofElements(String name, String json, List<String> known) {
        List<RequestFields> elements = new ArrayList<>();
        try (JsonParser parser = Json.MAPPER.createParser(json.toCharArray())) {
            boolean isArray = parser.nextToken() == JsonToken.START_ARRAY;
            while (isArray && parser.nextToken() == JsonToken.START_OBJECT && elements.size() < MAX_ELEMENTS) {
                elements.add(
                        Problem.within(name, elements.size(), () -> new RequestFields(known).addObject(parser, json)));
            }
            if (parser.currentToken() != JsonToken.END_ARRAY) {
                throw Problem.mustBe(name, "an array of at most " + MAX_ELEMENTS + " objects");
            }
        }
        return elements;
    }

    /** The value exactly as it was written, unless it is missing or null. */
    public Optional<String> json(String name) {
        return Optional.ofNullable(values.get(name)).filter(json -> !json.equals("null"));
    }

    /** For a filter, where a script's unset variable must not come to mean "any". */
    public void refuseNulls() {
        for (String name : values.keySet()) {
            if (json(name).isEmpty()) {
                throw Problem.mustBe(name, "left out, or not null");
            }
        }
    }

    private static byte[] body(HttpServletRequest request, int maxBytes) throws IOException {
        if (request.getContentLengthLong() <= maxBytes) {
            byte[] bytes = request.getInputStream().readNBytes(maxBytes + 1);
            if (bytes.length <= maxBytes) {
                return bytes;
            }
        }
        throw new Problem(HttpStatus.CONTENT_TOO_LARGE, "The body is over the limit of " + maxBytes + " bytes");
    }

    private void addAll(String body) {
        try (JsonParser parser = Json.MAPPER.createParser(body.toCharArray())) {
            JsonToken first = parser.nextToken();
            if (first != null && first != JsonToken.START_OBJECT) {
                throw Problem.badRequest("The body must be a JSON object");
            }
            addObject(parser, body);
            if (parser.nextToken() != null) {
                throw Problem.badRequest("The body must be one JSON object, with nothing after it");
            }
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw Problem.badRequest("The body is not valid JSON" + where + ": " + e.getOriginalMessage());
        }
    }

    private RequestFields addObject(JsonParser parser, String source) {
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            int start = (int) parser.currentTokenLocation().getCharOffset();
            parser.skipChildren().finishToken();
            add(name, source.substring(start, (int) parser.currentLocation().getCharOffset()));
        }
        return this;
    }

    private void add(String name, String json) {
        if (!known.contains(name)) {
            throw Problem.badRequest("'%s' is unknown here. This operation takes %s"
                    .formatted(StringUtils.truncate(name), known.isEmpty() ? "nothing" : String.join(", ", known)));
        }
        if (values.put(name, json) != null) {
            throw Problem.badRequest("'" + name + "' is given twice");
        }
    }
}
