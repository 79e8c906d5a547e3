package dev.txqueue.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The API's wire format, which none of the application's Jackson settings reach. */
final class Json {

    static final JsonMapper MAPPER = JsonMapper.builder().build();

    private Json() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    /** An object with one array in it. */
    static <T> ObjectNode list(String name, Collection<T> values, Function<T, JsonNode> view) {
        ObjectNode object = object();
        values.stream().map(view).forEach(object.putArray(name)::add);
        return object;
    }

    /** Text, because JavaScript rounds a number above 2^53. */
    static String id(long id) {
        return Long.toString(id);
    }

    static @Nullable String time(@Nullable Instant time) {
        return time == null ? null : time.toString();
    }

    static double seconds(Duration duration) {
        return duration.toMillis() / 1000.0;
    }

    /** {@code RETRIES_EXHAUSTED} is {@code retries-exhausted}. */
    static @Nullable String word(@Nullable Enum<?> constant) {
        return constant == null
                ? null
                : constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static Optional<String> utf8(byte[] bytes) {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /** Whether the text is one JSON value and nothing more, so that it can stand inside another as it is. */
    static boolean isValue(String text) {
        try (JsonParser parser = MAPPER.createParser(text)) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        } catch (JacksonException e) {
            return false;
        }
    }

    static void write(String type, JsonNode body, HttpServletResponse response) throws IOException {
        byte[] bytes = MAPPER.writeValueAsBytes(body);
        response.setContentType(type);
        response.setContentLength(bytes.length);
        response.getOutputStream().write(bytes);
    }
}
