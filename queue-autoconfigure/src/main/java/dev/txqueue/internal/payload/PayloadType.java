package dev.txqueue.internal.payload;

import static java.util.Objects.requireNonNull;

import dev.txqueue.AtMostOnce;
import dev.txqueue.Limits;
import dev.txqueue.MessageType;
import dev.txqueue.TimeToLive;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;

/**
 * What a payload class says about its messages.
 *
 * @param name null for strings, bytes, maps, lists and JSON trees
 * @param source what {@link Namesakes} knows the class by, or null if the name is not derived from an application's class
 */
public record PayloadType(
        @Nullable String name,
        List<String> aliases,
        @Nullable Duration ttl,
        boolean atMostOnce,
        @Nullable String source) {

    private static final List<Class<?>> NAMELESS =
            List.of(CharSequence.class, Map.class, Collection.class, JsonNode.class);

    private static final ClassValue<PayloadType> TYPES = new ClassValue<>() {
        @Override
        protected PayloadType computeValue(Class<?> type) {
            return describe(type);
        }
    };

    /** A type whose name no class supplies. */
    public PayloadType(@Nullable String name, List<String> aliases, @Nullable Duration ttl, boolean atMostOnce) {
        this(name, aliases, ttl, atMostOnce, null);
    }

    public static PayloadType of(Class<?> type) {
        return TYPES.get(type);
    }

    /** The name and then the aliases. */
    public List<String> names() {
        return Stream.concat(Stream.ofNullable(name), aliases.stream()).toList();
    }

    private static PayloadType describe(Class<?> actual) {
        // An enum constant with a body, or an anonymous subclass, goes by the class that it extends.
        Class<?> type = actual.isAnonymousClass()
                ? requireNonNull(actual.getSuperclass())
                : ClassUtils.resolvePrimitiveIfNecessary(ClassUtils.getUserClass(actual));
        MessageType named = type.getAnnotation(MessageType.class);
        String what = "The type name of " + type.getName();
        String name = named != null ? named.value() : isNameless(type) ? null : type.getSimpleName();
        return new PayloadType(
                name == null ? null : Limits.name(what, name),
                named == null
                        ? List.of()
                        : Stream.of(named.aliases())
                                .map(alias -> Limits.name(what, alias))
                                .toList(),
                ttl(type),
                AnnotatedElementUtils.hasAnnotation(type, AtMostOnce.class),
                named == null && name != null && type.getClassLoader() != null
                        ? SourceType.of(type).text()
                        : null);
    }

    private static boolean isNameless(Class<?> type) {
        return type.isArray() || type == Object.class || NAMELESS.stream().anyMatch(it -> it.isAssignableFrom(type));
    }

    private static @Nullable Duration ttl(Class<?> type) {
        TimeToLive ttl = AnnotatedElementUtils.findMergedAnnotation(type, TimeToLive.class);
        if (ttl == null) {
            return null;
        }
        try {
            return Limits.positiveDuration(
                    "It", DurationFormatterUtils.detectAndParse(ttl.value().strip()));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "@TimeToLive on %s must be a positive duration such as \"10s\": %s"
                            .formatted(type.getName(), e.getMessage()),
                    e);
        }
    }
}
