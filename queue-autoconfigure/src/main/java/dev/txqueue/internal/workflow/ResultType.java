package dev.txqueue.internal.workflow;

import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.PayloadType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The type of a record's result.
 *
 * @param type null where there is no result
 * @param names that which is recorded, and then those that older records may have
 */
record ResultType<T extends @Nullable Object>(@Nullable Class<T> type, List<String> names) {

    static final ResultType<@Nullable Object> NONE = new ResultType<>(null, List.of());

    /** It goes by the name that a payload of the class has, so a class can move, or be renamed with an alias. */
    static <T extends @Nullable Object> ResultType<T> of(Class<T> type) {
        Assert.notNull(type, "The result's type must not be null");
        if (type == void.class || type == Void.class) {
            return new ResultType<>(null, List.of());
        }
        List<String> names = PayloadType.of(type).names();
        return new ResultType<>(type, names.isEmpty() ? List.of(type.getSimpleName()) : names);
    }

    @Nullable
    String name() {
        return names.isEmpty() ? null : names.get(0);
    }

    boolean matches(@Nullable String recorded) {
        return recorded == null ? names.isEmpty() : names.contains(recorded);
    }

    @SuppressWarnings("NullAway") // a result is null only where the work's was, which T then allows
    T decode(Codecs codecs, @Nullable Encoded result) {
        return result == null || type == null ? null : codecs.decodeAs(result, type);
    }
}
