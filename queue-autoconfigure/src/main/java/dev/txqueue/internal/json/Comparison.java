package dev.txqueue.internal.json;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;

/** Compares one value with what was read back. Where {@code equals} says no, which it may for want of one, it looks inside. */
final class Comparison {

    /** Where and how two values differ. It never quotes them. */
    record Difference(String path, String how) {

        static Difference of(JacksonException failure) {
            String path = failure.getPath().stream()
                    .map(step -> step.getPropertyName() == null || step.from() instanceof Map
                            ? "[]"
                            : "." + step.getPropertyName())
                    .collect(Collectors.joining());
            String as = failure instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null
                    ? " as a " + mismatch.getTargetType().getName()
                    : "";
            return new Difference(
                    path,
                    "could not be read back%s (%s)"
                            .formatted(as, failure.getClass().getSimpleName()));
        }

        Difference under(String step) {
            return new Difference(step + path, how);
        }
    }

    private static final Difference CHANGED = new Difference("", "would come back changed");

    private final JsonMapper mapper;
    private final Classes classes;
    private final Set<Object> ancestors = Collections.newSetFromMap(new IdentityHashMap<>(4));

    Comparison(JsonMapper mapper, Classes classes) {
        this.mapper = mapper;
        this.classes = classes;
    }

    @Nullable
    Difference between(@Nullable Object sent, @Nullable Object back) {
        if (Objects.deepEquals(back, sent)) {
            return null;
        }
        if (sent == null) {
            return ObjectUtils.isEmpty(back) || (back instanceof JsonNode node && node.isNull()) ? null : CHANGED;
        }
        if (back == null) {
            return new Difference("", "would come back as null");
        }
        if (!ancestors.add(sent)) {
            return null;
        }
        Difference difference = inside(sent, back);
        ancestors.remove(sent);
        return difference;
    }

    private @Nullable Difference inside(Object sent, Object back) {
        if (sent instanceof Map<?, ?> one && back instanceof Map<?, ?> other) {
            return entries(one, other);
        }
        if (sent instanceof Collection<?> one && back instanceof Collection<?> other) {
            return elements(one, other);
        }
        if (sent instanceof Object[] one && back instanceof Object[] other) {
            return elements(Arrays.asList(one), Arrays.asList(other));
        }
        if (sent instanceof Optional<?> one && back instanceof Optional<?> other) {
            return between(one.orElse(null), other.orElse(null));
        }
        if (sent instanceof JsonNode && back instanceof JsonNode) {
            return mapper.readTree(mapper.writeValueAsBytes(sent)).equals(back) ? null : CHANGED;
        }
        if (sent instanceof Number && back instanceof Number && sent.getClass() != back.getClass()) {
            // Under Object, JSON keeps a number's value and not its class.
            return new BigDecimal(sent.toString()).compareTo(new BigDecimal(back.toString())) == 0 ? null : CHANGED;
        }
        if (Classes.of(sent) != Classes.of(back)) {
            return new Difference(
                    "",
                    "is a %s, and would come back as a %s. Declare its class, or give its supertype @JsonTypeInfo"
                            .formatted(
                                    sent.getClass().getName(), back.getClass().getName()));
        }
        if (Classes.isJdk(sent.getClass()) || sent instanceof Enum) {
            // What the application's own format drops, such as a time's nanoseconds, is its choice.
            return !(sent instanceof Enum) && mapper.writeValueAsString(sent).equals(mapper.writeValueAsString(back))
                    ? null
                    : CHANGED;
        }
        for (Field field : classes.state(Classes.of(sent))) {
            Difference difference = between(Classes.read(field, sent), Classes.read(field, back));
            if (difference != null) {
                return difference.under("." + field.getName());
            }
        }
        return null;
    }

    private @Nullable Difference entries(Map<?, ?> sent, Map<?, ?> back) {
        if (sent.size() != back.size() || !back.keySet().containsAll(sent.keySet())) {
            return new Difference("", "would come back with other keys");
        }
        for (Map.Entry<?, ?> entry : sent.entrySet()) {
            Difference difference = between(entry.getValue(), back.get(entry.getKey()));
            if (difference != null) {
                return difference.under("[]");
            }
        }
        return null;
    }

    private @Nullable Difference elements(Collection<?> sent, Collection<?> back) {
        if (sent.size() != back.size()) {
            return new Difference("", "would come back with another size");
        }
        @SuppressWarnings("JdkObsolete") // Matches are removed from its head.
        List<?> unmatched = new LinkedList<>(back);
        for (Object element : sent) {
            Iterator<?> candidates = unmatched.iterator();
            Difference difference = between(element, candidates.next());
            while (difference != null && !(back instanceof List) && candidates.hasNext()) {
                difference = between(element, candidates.next());
            }
            if (difference != null) {
                return difference.under("[]");
            }
            candidates.remove();
        }
        return null;
    }
}
