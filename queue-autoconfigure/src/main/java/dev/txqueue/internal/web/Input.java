package dev.txqueue.internal.web;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;

/** A request's named values, from the query of a GET or the body of a POST. Each is kept as the JSON that was sent. */
final class Input {

    private final List<String> known;
    private final Map<String, String> values = new LinkedHashMap<>();

    private Input(List<String> known) {
        this.known = known;
    }

    static Input ofQuery(HttpServletRequest request, List<String> known) {
        Input input = new Input(known);
        request.getParameterMap().forEach((name, all) -> {
            for (String value : all) {
                input.add(name, Json.MAPPER.writeValueAsString(value));
            }
        });
        return input;
    }

    static Input ofBody(HttpServletRequest request, List<String> known, int maxBytes) throws IOException {
        // Ignoring it would widen a purge whose filter was put in the wrong place.
        if (StringUtils.hasLength(request.getQueryString())) {
            throw Problem.badRequest("A POST takes its values in a JSON body, not in the query");
        }
        String body = Json.utf8(read(request, maxBytes)).orElseThrow(() -> Problem.badRequest("The body is not UTF-8"));
        Input input = new Input(known);
        input.addFields(body.startsWith("\uFEFF") ? body.substring(1) : body);
        return input;
    }

    private static byte[] read(HttpServletRequest request, int maxBytes) throws IOException {
        if (request.getContentLengthLong() <= maxBytes) {
            byte[] bytes = request.getInputStream().readNBytes(maxBytes + 1);
            if (bytes.length <= maxBytes) {
                return bytes;
            }
        }
        throw new Problem(HttpStatus.CONTENT_TOO_LARGE, "The body is over the limit of " + maxBytes + " bytes");
    }

    private void addFields(String body) {
        try (JsonParser parser = Json.MAPPER.createParser(body.toCharArray())) {
            JsonToken first = parser.nextToken();
            if (first != null && first != JsonToken.START_OBJECT) {
                throw Problem.badRequest("The body must be a JSON object");
            }
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                parser.nextToken();
                int start = (int) parser.currentTokenLocation().getCharOffset();
                parser.skipChildren().finishToken();
                add(name, body.substring(start, (int) parser.currentLocation().getCharOffset()));
            }
            if (parser.nextToken() != null) {
                throw Problem.badRequest("The body must be one JSON object, with nothing after it");
            }
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            throw Problem.badRequest("The body is not valid JSON%s: %s"
                    .formatted(
                            at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr(),
                            e.getOriginalMessage()));
        }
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

    /** The value exactly as it was written, unless it is missing or null. */
    Optional<String> json(String name) {
        return Optional.ofNullable(values.get(name)).filter(json -> !json.equals("null"));
    }

    Optional<String> text(String name) {
        return json(name).map(json -> scalar(name, json));
    }

    String required(String name) {
        return text(name).orElseThrow(() -> Problem.badRequest("'" + name + "' is required"));
    }

    int count(String name, int otherwise, int most) {
        String expected = "a whole number from 1 to " + most;
        int count = parsed(name, expected, Integer::valueOf).orElse(otherwise);
        if (count < 1 || count > most) {
            throw invalid(name, expected);
        }
        return count;
    }

    /** A bare number is refused: it would be read as milliseconds. */
    Optional<Duration> duration(String name) {
        String expected = "a duration with a unit, such as \"30s\", \"5m\" or \"PT1H\"";
        return parsed(name, expected, text -> {
            if (text.matches("[+-]?\\d*") && !text.equals("0")) {
                throw invalid(name, expected);
            }
            return DurationFormatterUtils.detectAndParse(text);
        });
    }

    Optional<Instant> time(String name) {
        return parsed(
                name,
                "a time with an offset, such as \"2030-01-31T09:00:00Z\"",
                text -> OffsetDateTime.parse(text).toInstant());
    }

    Optional<byte[]> base64(String name) {
        return parsed(name, "Base64", text -> Base64.getDecoder().decode(text.replaceAll("\\s", "")));
    }

    <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
        return text(name).map(word -> constant(name, word, type));
    }

    /** Words with commas between them. */
    <E extends Enum<E>> Optional<Set<E>> choices(String name, Class<E> type) {
        return text(name)
                .map(words -> Arrays.stream(words.split(",", -1))
                        .map(word -> constant(name, word, type))
                        .collect(Collectors.toSet()));
    }

    Map<String, String> texts(String name, int most) {
        String json = json(name).orElse("{}");
        // The body has room for a payload, and a tree of that size would take many times the memory.
        if (json.length() > Route.BODY_BYTES) {
            throw invalid(name, "at most " + Route.BODY_BYTES + " characters of JSON");
        }
        JsonNode object = Json.MAPPER.readTree(json);
        if (!object.isObject() || !object.valueStream().allMatch(JsonNode::isString)) {
            throw invalid(name, "an object whose values are strings");
        }
        if (object.size() > most) {
            throw invalid(name, "an object with at most " + most + " names");
        }
        Map<String, String> texts = new LinkedHashMap<>();
        object.forEachEntry((key, value) -> texts.put(key, value.stringValue()));
        return texts;
    }

    /** For a filter, where a script's unset variable must not come to mean "any". */
    void refuseNulls() {
        for (String name : values.keySet()) {
            if (json(name).isEmpty()) {
                throw invalid(name, "left out, or not null");
            }
        }
    }

    private <T> Optional<T> parsed(String name, String expected, Function<String, T> parser) {
        try {
            return text(name).map(String::strip).map(parser);
        } catch (IllegalArgumentException | DateTimeParseException | ArithmeticException e) {
            throw invalid(name, expected);
        }
    }

    private static <E extends Enum<E>> E constant(String name, String word, Class<E> type) {
        List<E> choices = Arrays.asList(type.getEnumConstants());
        return choices.stream()
                .filter(choice -> word.strip().equalsIgnoreCase(Json.word(choice)))
                .findFirst()
                .orElseThrow(() -> invalid(
                        name, "one of " + choices.stream().map(Json::word).toList()));
    }

    /** A number stands for its own digits, so that an id or a key may be written either way. */
    private static String scalar(String name, String json) {
        if (json.startsWith("\"")) {
            return Json.MAPPER.readValue(json, String.class);
        }
        if (json.matches("-?\\d+")) {
            return json;
        }
        throw invalid(name, "a string or a whole number");
    }

    private static Problem invalid(String name, String expected) {
        return Problem.badRequest("'" + name + "' must be " + expected);
    }
}
