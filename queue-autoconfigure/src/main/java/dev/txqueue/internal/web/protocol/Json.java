package dev.txqueue.internal.web.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Writes records as responses. None of the application's Jackson settings reach it. */
public final class Json {

    /** Fields that hold what a message says. They need the right to payloads, in any record, and are never logged. */
    public static final Set<String> CONTENT = Set.of(
            "payload",
            "payloadText",
            "result",
            "payloadBase64",
            "resultText",
            "resultBase64",
            "contains",
            "headers",
            "headerValue",
            "error",
            "lastError");

    public static final JsonMapper MAPPER = mapper(Set.of());
    public static final JsonMapper WITHOUT_CONTENT = mapper(CONTENT);

    private Json() {}

    /** {@code RETRIES_EXHAUSTED} is {@code retries-exhausted}. */
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static Optional<String> utf8(byte[] bytes) {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /** Whether the text is one JSON value and nothing more, so that it can stand inside another as it is. */
    public static boolean isValue(String text) {
        try (JsonParser parser = MAPPER.createParser(text)) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        } catch (JacksonException e) {
            return false;
        }
    }

    private static JsonMapper mapper(Set<String> withheld) {
        return JsonMapper.builder()
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .addModule(new SimpleModule()
                        .addSerializer(Enum.class, writing(Json::word))
                        .setSerializerModifier(new FieldRules(withheld)))
                .build();
    }

    private static <T> ValueSerializer<T> writing(Function<T, @Nullable Object> replacement) {
        return new ValueSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializationContext context) {
                context.writeValue(out, replacement.apply(value));
            }
        };
    }

    /** Of headers, the names may be seen. */
    private static @Nullable Object withhold(Object content) {
        if (content instanceof Map<?, ?> headers) {
            ObjectNode names = MAPPER.createObjectNode();
            headers.keySet().forEach(name -> names.putNull(name.toString()));
            return names;
        }
        return null;
    }

    @SuppressWarnings("serial")
    private static final class FieldRules extends ValueSerializerModifier {

        private final Set<String> withheld;

        FieldRules(Set<String> withheld) {
            this.withheld = withheld;
        }

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription.Supplier type, List<BeanPropertyWriter> fields) {
            for (BeanPropertyWriter field : fields) {
                if (withheld.contains(field.getName())) {
                    field.assignSerializer(writing(Json::withhold));
                } else if (field.getName().matches("id|.*Id")) {
                    // JavaScript rounds a number above 2^53.
                    field.assignSerializer(writing(Object::toString));
                }
            }
            return fields;
        }
    }
}
