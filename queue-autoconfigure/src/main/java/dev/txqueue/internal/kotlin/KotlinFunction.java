package dev.txqueue.internal.kotlin;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kotlin.Unit;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.KType;
import kotlin.reflect.jvm.KCallablesJvm;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.core.CoroutinesUtils;

/** A function that {@link Method#invoke} cannot call as Kotlin would: it suspends, or has defaults or value classes. */
public final class KotlinFunction {

    private final Method method;
    private final KFunction<?> function;
    private final List<KParameter> parameters;

    private KotlinFunction(Method method, KFunction<?> function) {
        this.method = method;
        this.function = function;
        this.parameters = function.getParameters().stream()
                .filter(parameter -> parameter.getKind() != KParameter.Kind.INSTANCE)
                .toList();
    }

    /** @param index -1 for the result */
    @Nullable
    Class<?> valueClassAt(int index) {
        return valueClass(
                index < 0 ? function.getReturnType() : parameters.get(index).getType());
    }

    boolean hasDefaultAt(int index) {
        return parameters.get(index).isOptional();
    }

    /**
     * Calls it. A suspend function's result is a {@code Mono}.
     *
     * @param arguments value classes as their instances, and null for a parameter's default
     */
    public @Nullable Object call(Object receiver, @Nullable Object[] arguments) throws InvocationTargetException {
        if (function.isSuspend()) {
            // Spring wraps them again.
            @Nullable Object[] unwrapped = new Object[arguments.length];
            for (int i = 0; i < arguments.length; i++) {
                unwrapped[i] = valueClass(parameters.get(i).getType()) == null
                        ? arguments[i]
                        : ValueClasses.unwrap(arguments[i]);
            }
            return CoroutinesUtils.invokeSuspendingFunction(method, receiver, unwrapped);
        }
        Map<KParameter, @Nullable Object> named = new HashMap<>();
        int next = 0;
        for (KParameter parameter : function.getParameters()) {
            Object argument = parameter.getKind() == KParameter.Kind.INSTANCE ? receiver : arguments[next++];
            if (argument != null || !parameter.isOptional()) {
                named.put(parameter, argument);
            }
        }
        Object result = function.callBy(named);
        return Unit.INSTANCE.equals(result) ? null : result;
    }

    static @Nullable KotlinFunction find(Method method) {
        KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
        if (function == null) {
            return null;
        }
        boolean needed = function.isSuspend() || valueClass(function.getReturnType()) != null;
        for (KParameter parameter : function.getParameters()) {
            needed |= parameter.isOptional() || valueClass(parameter.getType()) != null;
        }
        if (!needed) {
            return null;
        }
        KCallablesJvm.setAccessible(function, true);
        return new KotlinFunction(method, function);
    }

    private static @Nullable Class<?> valueClass(KType type) {
        return type.getClassifier() instanceof KClass<?> named && named.isValue()
                ? JvmClassMappingKt.getJavaClass(named)
                : null;
    }
}
