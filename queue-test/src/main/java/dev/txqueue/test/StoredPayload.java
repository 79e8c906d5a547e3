package dev.txqueue.test;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.PayloadType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.recursive.comparison.RecursiveComparator;
import org.assertj.core.api.recursive.comparison.RecursiveComparisonConfiguration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/** A payload as it was encoded, so that a test sees what a listener would get. */
record StoredPayload(
        Codecs codecs, @Nullable String type, @Nullable String sourceType, Encoded encoded) {

    private static final List<Class<?>> TAKE_ANYTHING =
            List.of(String.class, byte[].class, Object.class, JsonNode.class, Map.class);
    private static final int MAX_TEXT = 500;

    /** Empty if a listener's parameter of this class would not get it. */
    <T> Optional<T> as(Class<T> wanted) {
        if (TAKE_ANYTHING.contains(wanted)
                || (type == null && PayloadType.of(wanted).name() == null)) {
            return Optional.ofNullable(codecs.decodeAs(encoded, wanted));
        }
        return withSubtypes(wanted)
                .filter(this::isOf)
                .findFirst()
                .flatMap(candidate -> Optional.ofNullable(codecs.decodeAs(encoded, candidate.asSubclass(wanted))));
    }

    /** Compares field by field, after the expected payload has been through the codec too. */
    boolean matches(Object expected) {
        PayloadType expectedType = PayloadType.of(expected.getClass());
        if (type == null ? expectedType.name() != null : !isOf(expected.getClass())) {
            return false;
        }
        Encoded other = codecs.encode("The expected payload", expected);
        if (Arrays.equals(encoded.bytes(), other.bytes())) {
            return true;
        }
        Class<?> target = type != null || expected instanceof byte[] ? expected.getClass() : Object.class;
        Object wanted = codecs.decode(other, target);
        try {
            return new RecursiveComparator(new RecursiveComparisonConfiguration())
                            .compare(codecs.decode(encoded, target), wanted)
                    == 0;
        } catch (RuntimeException ofAnotherShape) {
            return false;
        }
    }

    private boolean isOf(Class<?> candidate) {
        try {
            codecs.namesakes().check(type, sourceType, candidate);
            return PayloadType.of(candidate).names().contains(type);
        } catch (IllegalArgumentException namesake) {
            return false;
        }
    }

    @Override
    public String toString() {
        String text;
        try {
            text = encoded.codec().equals(JsonPayloadCodec.NAME)
                    ? encoded.text()
                    : String.valueOf(codecs.decode(encoded, String.class));
        } catch (RuntimeException notText) {
            text = encoded.bytes().length + " bytes of " + encoded.codec();
        }
        return (type == null ? "" : type + " ") + StringUtils.truncate(text, MAX_TEXT);
    }

    private static Stream<Class<?>> withSubtypes(Class<?> type) {
        JsonSubTypes listed = type.getAnnotation(JsonSubTypes.class);
        List<Class<?>> subtypes =
                new ArrayList<>(type.isSealed() && !type.isEnum() ? List.of(type.getPermittedSubclasses()) : List.of());
        if (listed != null) {
            Stream.of(listed.value())
                    .map(JsonSubTypes.Type::value)
                    .filter(it -> it != type)
                    .forEach(subtypes::add);
        }
        return Stream.concat(Stream.of(type), subtypes.stream().flatMap(StoredPayload::withSubtypes));
    }

    /** A class that no message can be of would make every "nothing was sent" true. */
    static void checkReachable(Class<?> type) {
        Assert.isTrue(
                !type.isPrimitive()
                        && (PayloadType.of(type).name() == null
                                || withSubtypes(type)
                                        .anyMatch(it -> it.isEnum() || !Modifier.isAbstract(it.getModifiers()))),
                () -> "No message can be a " + type.getName()
                        + ". Ask for a concrete class, a sealed type or one with @JsonSubTypes.");
    }
}
