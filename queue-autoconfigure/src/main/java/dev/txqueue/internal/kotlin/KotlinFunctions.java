package dev.txqueue.internal.kotlin;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;

/** Asks about any method. It names none of Kotlin's types, since {@link KotlinFunction} cannot be linked without them. */
public final class KotlinFunctions {

    private KotlinFunctions() {}

    /** Null for a method that needs no special call, and where the application lacks kotlin-reflect. */
    public static @Nullable KotlinFunction of(Method method) {
        return KotlinDetector.isKotlinReflectPresent() && KotlinDetector.isKotlinType(method.getDeclaringClass())
                ? KotlinFunction.find(method)
                : null;
    }

    /** The value class of a parameter or result, where Java may see only what that wraps. */
    public static @Nullable Class<?> valueClassOf(MethodParameter parameter) {
        KotlinFunction function = of(requireNonNull(parameter.getMethod()));
        return function == null ? null : function.valueClassAt(parameter.getParameterIndex());
    }

    public static boolean hasDefault(MethodParameter parameter) {
        KotlinFunction function = of(requireNonNull(parameter.getMethod()));
        return function != null && function.hasDefaultAt(parameter.getParameterIndex());
    }
}
