package dev.txqueue.internal.web.protocol;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.Nullness;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.Assert;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;

/**
 * Makes a record of a request's fields. A component is required unless it is {@code @Nullable} or a {@link Count}, and a
 * {@code @JsonUnwrapped} one lends its own components. Jackson is given one field at a time: given the whole body, it
 * would build the record before it refused an unknown name, and could not keep a {@link RawJson} as it was written.
 */
public final class RequestBinder {

    private static final String DURATION = "a duration with a unit, such as \"30s\", \"5m\" or \"PT1H\"";
    private static final String TIME = "a time with an offset, such as \"2030-01-31T09:00:00Z\"";

    /** Reflection on parameters is slow, and a batch binds a thousand records. */
    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            Constructor<?> constructor = BeanUtils.getResolvableConstructor(type);
            return new Shape(
                    constructor,
                    Stream.of(constructor.getParameters()).map(Field::new).toList());
        }
    };

    private record Shape(Constructor<?> constructor, List<Field> fields) {}

    private record Field(
            String name,
            JavaType type,
            boolean unwrapped,
            boolean nullable,
            @Nullable Count count) {

        Field(Parameter parameter) {
            this(
                    parameter.getName(),
                    Json.MAPPER.constructType(parameter.getParameterizedType()),
                    parameter.isAnnotationPresent(JsonUnwrapped.class),
                    Nullness.forParameter(parameter) == Nullness.NULLABLE,
                    parameter.getAnnotation(Count.class));
        }
    }

    private RequestBinder() {}

    /** The names that a request for this record may have. */
    public static List<String> names(Class<?> type) {
        return SHAPES.get(type).fields().stream()
                .flatMap(field ->
                        field.unwrapped() ? names(field.type().getRawClass()).stream() : Stream.of(field.name()))
                .toList();
    }

    public static <T> T bind(Class<T> type, RequestFields fields) {
        Shape shape = SHAPES.get(type);
        return type.cast(BeanUtils.instantiateClass(
                shape.constructor(),
                shape.fields().stream().map(it -> value(it, fields)).toArray()));
    }

    private static @Nullable Object value(Field field, RequestFields fields) {
        if (field.unwrapped()) {
            return bind(field.type().getRawClass(), fields);
        }
        String name = field.name();
        String json = fields.json(name).orElse(null);
        Count count = field.count();
        if (count != null) {
            return json == null
                    ? count.otherwise()
                    : parse(name, json, "a whole number from 1 to " + count.max(), text -> count(text, count));
        }
        if (json == null && !field.nullable()) {
            throw Problem.required(name);
        }
        return json == null ? null : convert(name, json, field.type());
    }

    private static Object convert(String name, String json, JavaType type) {
        if (type.hasRawClass(RawJson.class)) {
            return new RawJson(json);
        } else if (type.hasRawClass(String.class)) {
            return text(name, json);
        } else if (type.hasRawClass(Duration.class)) {
            return parse(name, json, DURATION, RequestBinder::duration);
        } else if (type.hasRawClass(Instant.class)) {
            return parse(name, json, TIME, text -> OffsetDateTime.parse(text).toInstant());
        } else if (type.hasRawClass(byte[].class)) {
            return parse(name, json, "Base64", text -> Base64.getDecoder().decode(text.replaceAll("\\s", "")));
        } else if (type.isEnumType()) {
            return constant(name, text(name, json), type);
        } else if (type.hasRawClass(Set.class) && type.getContentType().isEnumType()) {
            Stream<String> words = Stream.of(text(name, json).split(",", -1));
            return words.map(word -> constant(name, word, type.getContentType()))
                    .collect(Collectors.toSet());
        } else if (type.hasRawClass(List.class) && type.getContentType().isRecordType()) {
            return records(name, json, type.getContentType().getRawClass());
        } else if (json.length() > RequestFields.MAX_BYTES) {
            // The body may have room for a payload, and a tree of that size would take many times the memory.
            throw Problem.mustBe(name, "at most " + RequestFields.MAX_BYTES + " characters of JSON");
        }
        try {
            return Json.MAPPER.readValue(json, type);
        } catch (JacksonException e) {
            throw Problem.mustBe(name, "of the type that openapi.yaml gives");
        }
    }

    private static <T> List<T> records(String name, String json, Class<T> type) {
        List<RequestFields> elements = RequestFields.ofElements(name, json, names(type));
        return IntStream.range(0, elements.size())
                .mapToObj(index -> Problem.within(name, index, () -> bind(type, elements.get(index))))
                .toList();
    }

    /** A number stands for its own digits, so that an id or a key may be written either way. */
    private static String text(String name, String json) {
        if (!json.startsWith("\"") && !json.matches("-?\\d+")) {
            throw Problem.mustBe(name, "a string or a whole number");
        }
        return Json.MAPPER.readValue(json, String.class);
    }

    private static Object parse(String name, String json, String expected, Function<String, Object> parser) {
        try {
            return parser.apply(text(name, json).strip());
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw Problem.mustBe(name, expected);
        }
    }

    private static Object constant(String name, String word, JavaType type) {
        Enum<?>[] constants = (Enum<?>[]) type.getRawClass().getEnumConstants();
        List<String> words = Stream.of(constants).map(Json::word).toList();
        int found = words.indexOf(word.strip().toLowerCase(Locale.ROOT));
        if (found < 0) {
            throw Problem.mustBe(name, "one of " + words);
        }
        return constants[found];
    }

    private static int count(String text, Count bounds) {
        int count = Integer.parseInt(text);
        Assert.isTrue(count >= 1 && count <= bounds.max(), "Out of range");
        return count;
    }

    private static Duration duration(String text) {
        Assert.isTrue(text.equals("0") || !text.matches("[+-]?\\d*"), "A bare number would be read as milliseconds");
        return DurationFormatterUtils.detectAndParse(text);
    }
}
