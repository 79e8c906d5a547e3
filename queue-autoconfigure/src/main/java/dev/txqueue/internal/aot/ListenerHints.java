package dev.txqueue.internal.aot;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import dev.txqueue.Delivery;
import dev.txqueue.Workflow;
import dev.txqueue.internal.kotlin.KotlinFunctions;
import dev.txqueue.internal.listener.ListenerScanner;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.util.ClassUtils;

/** A bean's listener methods, and the types of their payloads and replies. */
final class ListenerHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
        Set<Method> listeners = ListenerScanner.annotatedMethods(type);
        return listeners.isEmpty()
                ? null
                : (generation, code) -> listeners.forEach(
                        method -> register(generation.getRuntimeHints().reflection(), type, method));
    }

    private static void register(ReflectionHints hints, Class<?> beanType, Method method) {
        hints.registerMethod(method, ExecutableMode.INVOKE);
        // A JDK proxy is called through its interface.
        hints.registerMethod(ClassUtils.getInterfaceMethodIfPossible(method, beanType), ExecutableMode.INVOKE);
        if (KotlinDetector.isKotlinType(method.getDeclaringClass())) {
            // Default values are in a method of their own.
            hints.registerType(method.getDeclaringClass(), MemberCategory.INVOKE_DECLARED_METHODS);
        }
        Set<Type> seen = new HashSet<>(List.of(Delivery.class, Workflow.class));
        int parameters = method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
        for (int index = -1; index < parameters; index++) {
            MethodParameter parameter = new MethodParameter(method, index);
            Class<?> valueClass = KotlinFunctions.valueClassOf(parameter);
            if (valueClass != null) {
                hints.registerType(valueClass, MemberCategory.INVOKE_DECLARED_METHODS);
            }
            Type declared = GenericTypeResolver.resolveType(parameter.getGenericParameterType(), beanType);
            bind(hints, valueClass != null ? valueClass : declared, beanType.getClassLoader(), seen);
        }
    }

    /** Spring follows a type's properties, but not the subtypes of each. */
    private static void bind(ReflectionHints hints, Type type, @Nullable ClassLoader loader, Set<Type> seen) {
        if (!seen.add(type)) {
            return;
        }
        BindingReflectionHintsRegistrar binding = new BindingReflectionHintsRegistrar();
        ReflectionHints reached = new ReflectionHints();
        binding.registerReflectionHints(hints, type);
        binding.registerReflectionHints(reached, type);
        reached.typeHints()
                .map(hint -> ClassUtils.resolveClassName(hint.getType().getName(), loader))
                .filter(it -> !it.getName().startsWith("java."))
                .flatMap(ListenerHints::subtypes)
                .forEach(subtype -> bind(hints, subtype, loader, seen));
    }

    private static Stream<Class<?>> subtypes(Class<?> type) {
        return Stream.concat(
                Stream.ofNullable(type.getPermittedSubclasses()).flatMap(Stream::of),
                Stream.ofNullable(type.getAnnotation(JsonSubTypes.class))
                        .flatMap(listed -> Stream.of(listed.value()))
                        .map(JsonSubTypes.Type::value));
    }
}
