package dev.txqueue.internal.json;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.type.TypeFactory;

/** Works out from values the type that a listener of them would declare, with the arguments that erasure took. */
final class RuntimeTypes {

    private static final List<Class<?>> CONTAINERS = List.of(Map.class, Set.class, List.class, Collection.class);

    private final TypeFactory types;
    private final Classes classes;

    RuntimeTypes(TypeFactory types, Classes classes) {
        this.types = types;
        this.classes = classes;
    }

    JavaType of(Object value) {
        return of(List.of(value), Object.class);
    }

    /** The one class that all of these can be read as. */
    Optional<Class<?>> shared(List<?> values) {
        Class<?> first = Classes.of(values.get(0));
        boolean alike = values.stream().allMatch(value -> Classes.of(value) == first);
        return Stream.of(
                        CONTAINERS.stream(),
                        alike
                                ? Stream.<Class<?>>of(first)
                                : Classes.hierarchy(first).filter(classes::hasTypeId))
                .flatMap(candidates -> candidates)
                .filter(candidate -> values.stream().allMatch(candidate::isInstance))
                .findFirst();
    }

    private JavaType of(List<?> values, Class<?> bound) {
        Class<?> raw = values.isEmpty()
                ? bound
                : shared(values).filter(bound::isAssignableFrom).orElse(bound);
        TypeVariable<?>[] variables = raw.getTypeParameters();
        if (variables.length == 0 || values.isEmpty()) {
            return types.constructType(raw);
        }
        JavaType[] arguments = new JavaType[variables.length];
        for (int i = 0; i < arguments.length; i++) {
            int index = i;
            arguments[i] = of(
                    values.stream()
                            .flatMap(value -> argument(value, raw, index))
                            .toList(),
                    ResolvableType.forType(variables[i]).toClass());
        }
        return types.constructParametricType(raw, arguments);
    }

    /** What a value holds in the place of one type parameter of its class. */
    private Stream<?> argument(Object value, Class<?> raw, int index) {
        Stream<?> held;
        if (value instanceof Map<?, ?> map) {
            held = (index == raw.getTypeParameters().length - 1 ? map.values() : map.keySet()).stream();
        } else if (value instanceof Collection<?> elements) {
            held = elements.stream();
        } else if (value instanceof Optional<?> optional) {
            held = optional.stream();
        } else {
            Class<?> actual = Classes.of(value);
            held = classes.state(actual).stream()
                    .flatMap(field -> find(
                            variable(raw, index, field.getDeclaringClass()),
                            field.getGenericType(),
                            Classes.read(field, value)));
        }
        return held.filter(Objects::nonNull);
    }

    /** What a subclass or superclass calls that type parameter. */
    private Type variable(Class<?> raw, int index, Class<?> relative) {
        if (relative == raw) {
            return raw.getTypeParameters()[index];
        }
        if (relative.getTypeParameters().length == 0) {
            return Void.class;
        }
        // Jackson cannot carry a variable through a hierarchy, so a class that no payload holds stands in for it.
        JavaType[] arguments = new JavaType[raw.getTypeParameters().length];
        Arrays.setAll(arguments, i -> types.constructType(i == index ? Void.class : Object.class));
        JavaType marked = types.constructParametricType(raw, arguments);
        JavaType related = relative.isAssignableFrom(raw)
                ? marked.findSuperType(relative)
                : raw.isAssignableFrom(relative) ? types.constructSpecializedType(marked, relative, true) : marked;
        return IntStream.range(0, Math.min(related.containedTypeCount(), relative.getTypeParameters().length))
                .filter(i -> related.containedType(i).hasRawClass(Void.class))
                .<Type>mapToObj(i -> relative.getTypeParameters()[i])
                .findFirst()
                .orElse(Void.class);
    }

    private Stream<?> find(Type variable, Type declared, @Nullable Object value) {
        if (value == null || declared.equals(variable)) {
            return Stream.ofNullable(value);
        }
        if (declared instanceof WildcardType wildcard) {
            return find(variable, wildcard.getUpperBounds()[0], value);
        }
        if (declared instanceof GenericArrayType array) {
            return Stream.of((Object[]) value)
                    .flatMap(element -> find(variable, array.getGenericComponentType(), element));
        }
        if (declared instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return IntStream.range(0, arguments.length)
                    .boxed()
                    .flatMap(i -> argument(value, (Class<?>) generic.getRawType(), i)
                            .flatMap(held -> find(variable, arguments[i], held)));
        }
        return Stream.empty();
    }
}
