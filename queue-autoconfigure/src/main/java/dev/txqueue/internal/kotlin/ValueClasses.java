package dev.txqueue.internal.kotlin;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Goes between a value class and what it wraps, by the methods that Kotlin's compiler gives each. */
public final class ValueClasses {

    private ValueClasses() {}

    public static Class<?> wrappedBy(Class<?> valueClass) {
        return method(valueClass, "unbox-impl").getReturnType();
    }

    /** Runs the class's {@code init} blocks, and throws what they throw. */
    public static @Nullable Object wrap(Class<?> valueClass, Object value) {
        Class<?> wrapped = wrappedBy(valueClass);
        Object checked = ReflectionUtils.invokeMethod(method(valueClass, "constructor-impl", wrapped), null, value);
        return ReflectionUtils.invokeMethod(method(valueClass, "box-impl", wrapped), null, checked);
    }

    static @Nullable Object unwrap(@Nullable Object instance) {
        return instance == null
                ? null
                : ReflectionUtils.invokeMethod(method(instance.getClass(), "unbox-impl"), instance);
    }

    private static Method method(Class<?> valueClass, String name, Class<?>... parameters) {
        Method method = requireNonNull(ReflectionUtils.findMethod(valueClass, name, parameters));
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
