package dev.txqueue.internal.listener;

import dev.txqueue.MessageType;
import dev.txqueue.RetryLaterException;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.PayloadType;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.validation.annotation.ValidationAnnotationUtils;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.NamedType;

/** Which type names a payload parameter takes, and how each is decoded and validated. */
final class PayloadReader {

    private static final List<Class<?>> TAKE_ANYTHING = List.of(String.class, byte[].class, Object.class);

    private final Codecs codecs;
    private final Class<?> declaredClass;
    private final Type declared;
    private final Map<String, Class<?>> classesByName = new LinkedHashMap<>();
    private final Map<Class<?>, Type> specialized = new HashMap<>();
    private final Consumer<Object> validation;

    PayloadReader(
            ListenerMethod listener,
            MethodParameter parameter,
            ResolvableType type,
            Codecs codecs,
            JsonMapper mapper,
            BeanFactory beans) {
        this.codecs = codecs;
        declaredClass = type.toClass();
        declared = type.hasGenerics()
                ? GenericTypeResolver.resolveType(type.getType(), listener.beanType())
                : declaredClass;
        validation = validation(listener, parameter.getParameter(), beans);
        if (!takesAnything()) {
            addWithSubtypes(listener, declaredClass, mapper, new HashSet<>());
        }
        for (Class<?> subtype : classesByName.values()) {
            codecs.namesakes().listenTo(subtype);
            if (type.hasGenerics() && subtype.getTypeParameters().length > 0) {
                JavaType parent = mapper.constructType(declared);
                specialized.put(
                        subtype,
                        reflective(mapper.getTypeFactory().constructSpecializedType(parent, subtype))
                                .getType());
            }
        }
        if (classesByName.isEmpty() && PayloadType.of(declaredClass).name() != null) {
            throw listener.refused(
                    "takes " + declaredClass.getName() + ", whose subtypes are unknown, so no message would reach it",
                    "Seal the type, list its subtypes in @JsonSubTypes, or take a concrete class");
        }
    }

    boolean takesAnything() {
        return TAKE_ANYTHING.contains(declaredClass)
                || JsonNode.class.isAssignableFrom(declaredClass)
                || Map.class.isAssignableFrom(declaredClass);
    }

    Map<String, Class<?>> classesByName() {
        return classesByName;
    }

    /** Whether the parameter is this very class, rather than a supertype of it. */
    boolean declares(Class<?> type) {
        return type == declaredClass;
    }

    Object read(@Nullable String typeName, @Nullable String sourceType, Encoded payload) {
        Class<?> named = typeName == null ? null : classesByName.get(typeName);
        Type target = named == null || declares(named) ? declared : specialized.getOrDefault(named, named);
        Object value;
        try {
            if (named != null) {
                codecs.namesakes().check(typeName, sourceType, named);
            }
            value = codecs.decode(payload, target);
        } catch (RetryLaterException e) {
            throw e;
        } catch (RuntimeException | StackOverflowError e) {
            throw new UndecodableException("The payload is not a " + target.getTypeName() + ": " + e.getMessage(), e);
        }
        if (value == null) {
            throw new UndecodableException("The payload is null", null);
        }
        validation.accept(value);
        return value;
    }

    private void addWithSubtypes(ListenerMethod listener, Class<?> type, JsonMapper mapper, Set<Class<?>> seen) {
        if (!seen.add(type)) {
            return;
        }
        boolean concrete = type.isPrimitive() || type.isEnum() || !Modifier.isAbstract(type.getModifiers());
        if (concrete || type.isAnnotationPresent(MessageType.class)) {
            for (String name : PayloadType.of(type).names()) {
                Class<?> other = classesByName.put(name, type);
                if (other != null && other != type) {
                    throw TypeRouter.clash(listener.queue(), name, other, type);
                }
            }
        }
        if (!type.isEnum() && !type.isPrimitive() && PayloadType.of(type).name() != null) {
            subtypes(type, mapper).forEach(subtype -> addWithSubtypes(listener, subtype, mapper, seen));
        }
    }

    /** A codec need not know Jackson's types. */
    private static ResolvableType reflective(JavaType type) {
        return type.getBindings().isEmpty()
                ? ResolvableType.forClass(type.getRawClass())
                : ResolvableType.forClassWithGenerics(
                        type.getRawClass(),
                        type.getBindings().getTypeParameters().stream()
                                .map(PayloadReader::reflective)
                                .toArray(ResolvableType[]::new));
    }

    private static Stream<Class<?>> subtypes(Class<?> type, JsonMapper mapper) {
        DeserializationConfig config = mapper.deserializationConfig();
        AnnotatedClass annotated =
                config.classIntrospectorInstance().introspectClassAnnotations(mapper.constructType(type));
        Stream<Class<?>> known =
                config.getSubtypeResolver().collectAndResolveSubtypesByClass(config, annotated).stream()
                        .map(NamedType::getType);
        return Stream.concat(type.isSealed() ? Stream.of(type.getPermittedSubclasses()) : Stream.empty(), known)
                .filter(type::isAssignableFrom);
    }

    private static Consumer<Object> validation(ListenerMethod listener, Parameter parameter, BeanFactory beans) {
        Stream<Annotation> onElements = parameter.getAnnotatedType() instanceof AnnotatedParameterizedType generic
                ? Stream.of(generic.getAnnotatedActualTypeArguments()[0].getAnnotations())
                : Stream.empty();
        Optional<Object[]> hints = Stream.concat(Stream.of(parameter.getAnnotations()), onElements)
                .map(ValidationAnnotationUtils::determineValidationHints)
                .filter(Objects::nonNull)
                .findFirst();
        if (hints.isEmpty()) {
            return payload -> {};
        }
        if (!ClassUtils.isPresent("jakarta.validation.Validator", PayloadReader.class.getClassLoader())) {
            throw listener.refused(
                    "has a @Validated payload, but there is no validator", "Add spring-boot-starter-validation");
        }
        return new PayloadValidation(
                listener,
                beans,
                Stream.of(hints.get()).filter(Class.class::isInstance).toArray(Class<?>[]::new));
    }
}
