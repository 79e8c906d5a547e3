package dev.txqueue.internal.json;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.lang.annotation.Annotation;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.SpringProxy;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.json.JsonMapper;

/**
 * Refuses a value that would not come back from its JSON as it is. A plain class, whose declaration leaves nothing to
 * the value, is read back once. Any other is read back every time.
 */
public final class RoundTrip {

    /** The application may have its own serializer for any of these, so each is tried. */
    private static final Map<Class<?>, Object> SCALARS = Stream.of(
                    "a",
                    'a',
                    true,
                    (byte) 1,
                    (short) 1,
                    1,
                    Long.MAX_VALUE,
                    0.1f,
                    0.1,
                    BigInteger.TEN,
                    new BigDecimal("1.10"),
                    new UUID(1, 1),
                    URI.create("a"),
                    Currency.getInstance("EUR"),
                    new byte[1],
                    Duration.ofSeconds(1),
                    Instant.EPOCH,
                    LocalDate.EPOCH,
                    LocalTime.NOON,
                    LocalDate.EPOCH.atStartOfDay(),
                    OffsetDateTime.parse("2000-01-01T00:00Z"),
                    ZonedDateTime.parse("2000-01-01T00:00Z"))
            .collect(Collectors.toMap(Object::getClass, Function.identity()));

    private static final Set<Class<?>> CONTAINERS = Set.of(List.class, Set.class, Optional.class);
    private static final Set<Class<?>> HARMLESS = Set.of(
            JsonAlias.class,
            JsonInclude.class,
            JsonPropertyOrder.class,
            JsonSubTypes.class,
            JsonTypeInfo.class,
            JsonTypeName.class);

    private final JsonMapper mapper;
    private final Classes classes;
    private final RuntimeTypes types;
    /** Whether a class is plain, from the time that one of its values has come back. */
    private final Map<Class<?>, Boolean> plain = new ConcurrentHashMap<>(Map.of(String.class, true));

    private final Map<Class<?>, Boolean> plainKeys = new ConcurrentHashMap<>(Map.of(String.class, true));

    public RoundTrip(JsonMapper mapper) {
        this.mapper = mapper;
        this.classes = new Classes(mapper);
        this.types = new RuntimeTypes(mapper.getTypeFactory(), classes);
    }

    /**
     * Throws an {@link IllegalArgumentException} that says what would be lost.
     *
     * @param json the value's JSON, if the caller has it
     */
    public void check(@Nullable Object value, byte @Nullable [] json) {
        if (value == null || plain.getOrDefault(value.getClass(), false) || value instanceof JsonNode) {
            return;
        }
        if (value instanceof Map<?, ?> map) {
            map.keySet().forEach(this::checkKey);
            checkElements(map.values(), true);
        } else if (value instanceof Collection<?> elements) {
            checkElements(elements, false);
        } else if (value.getClass() == Object[].class) {
            checkElements(Arrays.asList((Object[]) value), false);
        } else {
            checkObject(value, json);
        }
    }

    private void checkObject(Object value, byte @Nullable [] json) {
        Class<?> type = Classes.of(value);
        if (value instanceof SpringProxy
                || value instanceof Proxy
                || type.isSynthetic()
                || type.getName().contains("$HibernateProxy")) {
            throw new IllegalArgumentException(
                    "It is a proxy or a lambda, which no listener can take. Send the data itself");
        }
        if (type.isAnonymousClass() && type.getInterfaces().length == 0) {
            // Like a map, it can only stand for the listener's own class.
            return;
        }
        compare(value, json, type.getTypeParameters().length == 0 ? mapper.constructType(type) : types.of(value));
        plain.computeIfAbsent(value.getClass(), it -> isPlain(mapper.constructType(it), new HashSet<>()));
    }

    /** The listener declares the type of these, so each has only to come back as its own class. */
    private void checkElements(Collection<?> elements, boolean named) {
        Class<?> previous = null;
        boolean mixed = false;
        for (Object element : elements) {
            if (element != null) {
                check(element, null);
                mixed |= previous != null && previous != element.getClass();
                previous = element.getClass();
            }
        }
        if (mixed) {
            checkMix(elements.stream().filter(Objects::nonNull).toList(), named);
        }
    }

    /** A map's unrelated values may stand for the fields of a class. A list's have to say which class each is. */
    private void checkMix(List<?> values, boolean named) {
        boolean needIds = named
                ? Classes.hierarchy(values.get(0).getClass())
                        .anyMatch(type -> isOwn(type) && values.stream().allMatch(type::isInstance))
                : values.stream().anyMatch(value -> isOwn(value.getClass()));
        if (needIds && types.shared(values).isEmpty()) {
            throw new IllegalArgumentException(
                    "It mixes %s, which JSON cannot tell apart. Give them a supertype with @JsonTypeInfo"
                            .formatted(values.stream()
                                    .map(value -> value.getClass().getName())
                                    .distinct()
                                    .toList()));
        }
    }

    private static boolean isOwn(Class<?> type) {
        return !Classes.isJdk(type)
                && !type.getName().startsWith("tools.jackson.")
                && !type.getName().startsWith("kotlin.")
                && !Map.class.isAssignableFrom(type)
                && !Collection.class.isAssignableFrom(type);
    }

    private void checkKey(Object key) {
        if (!isPlainKey(key.getClass())) {
            compare(Map.of(key, 0), null, keyedBy(Classes.of(key)));
        }
    }

    private void compare(Object value, byte @Nullable [] json, JavaType type) {
        Comparison.Difference difference;
        try {
            Object back = mapper.readValue(json != null ? json : mapper.writeValueAsBytes(value), type);
            difference = value.equals(back) ? null : new Comparison(mapper, classes).between(value, back);
        } catch (InvalidDefinitionException e) {
            throw refusal(type, "It could not be read back: " + e.getOriginalMessage(), e);
        } catch (JacksonException mayQuoteThePayload) {
            difference = Comparison.Difference.of(mayQuoteThePayload);
        }
        if (difference != null) {
            String name = type.isContainerType()
                    ? type.toCanonical()
                    : type.getRawClass().getName();
            throw refusal(type, name + difference.path() + " " + difference.how(), null);
        }
    }

    private static IllegalArgumentException refusal(JavaType type, String why, @Nullable Exception cause) {
        return new IllegalArgumentException(
                Jackson2.isUsedBy(type.getRawClass()) ? why + ". " + Jackson2.ADVICE : why, cause);
    }

    /** Records, all the way down, of scalars and enums and of lists, sets, maps and optionals of those. */
    private boolean isPlain(JavaType type, Set<JavaType> seen) {
        Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.getRawClass());
        if (!seen.add(type)) {
            return true;
        }
        if (raw == Map.class) {
            return isPlainKey(type.getKeyType().getRawClass()) && isPlain(type.getContentType(), seen);
        }
        if (CONTAINERS.contains(raw)) {
            return isPlain(type.containedTypeOrUnknown(0), seen);
        }
        if (!raw.isRecord()) {
            List<?> samples = samples(raw);
            return !samples.isEmpty()
                    && samples.stream().allMatch(sample -> comesBack(sample, mapper.constructType(raw)));
        }
        AnnotatedClass annotated = classes.annotated(raw);
        List<Annotated> parts = new ArrayList<>(List.of(annotated));
        annotated.fields().forEach(parts::add);
        annotated.memberMethods().forEach(parts::add);
        parts.addAll(annotated.getConstructors());
        parts.addAll(annotated.getFactoryMethods());
        return parts.stream().flatMap(Annotated::annotations).allMatch(RoundTrip::isHarmless)
                && Stream.of(raw.getRecordComponents())
                        .allMatch(component -> isPlain(
                                mapper.getTypeFactory()
                                        .resolveMemberType(component.getGenericType(), type.getBindings()),
                                seen));
    }

    private boolean isPlainKey(Class<?> type) {
        return plainKeys.computeIfAbsent(type, it -> {
            List<?> samples = samples(it);
            return !samples.isEmpty() && samples.stream().allMatch(key -> comesBack(Map.of(key, 0), keyedBy(it)));
        });
    }

    private static boolean isHarmless(Annotation annotation) {
        Class<?> type = annotation.annotationType();
        return annotation instanceof JsonProperty property
                ? property.access() == JsonProperty.Access.AUTO
                : HARMLESS.contains(type)
                        || !(type.isAnnotationPresent(JacksonAnnotation.class)
                                || type.isAnnotationPresent(JacksonAnnotationsInside.class));
    }

    private static List<?> samples(Class<?> type) {
        return type.isEnum()
                ? List.of(type.getEnumConstants())
                : Stream.ofNullable(SCALARS.get(type)).toList();
    }

    private JavaType keyedBy(Class<?> key) {
        return mapper.getTypeFactory().constructMapType(Map.class, key, Integer.class);
    }

    private boolean comesBack(Object sample, JavaType type) {
        try {
            compare(sample, null, type);
            return true;
        } catch (IllegalArgumentException lost) {
            return false;
        }
    }
}
