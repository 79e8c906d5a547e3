package dev.txqueue.internal.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JacksonInject;
import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIdentityReference;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.json.JsonMapper;

/** What classes say of themselves to one mapper, mix-ins included. */
final class Classes {

    /** With one of these, the class itself has chosen how much of a field is stored. */
    private static final Set<Class<? extends Annotation>> CHOICES = Set.of(
            JsonIgnore.class,
            JsonIgnoreProperties.class,
            JsonIncludeProperties.class,
            JsonFormat.class,
            JsonSerialize.class,
            JsonRawValue.class,
            JsonBackReference.class,
            JsonIdentityReference.class,
            JacksonInject.class);

    private final JsonMapper mapper;
    private final Map<Class<?>, List<Field>> states = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> typeIds = new ConcurrentHashMap<>();

    Classes(JsonMapper mapper) {
        this.mapper = mapper;
    }

    /** The class that a listener would name: an anonymous or generated subclass goes by the one that it extends. */
    static Class<?> of(Object value) {
        Class<?> type = value.getClass();
        return type.isAnonymousClass() && type.getSuperclass() != Object.class
                ? requireNonNull(type.getSuperclass())
                : ClassUtils.getUserClass(type);
    }

    static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    static @Nullable Object read(Field field, Object owner) {
        return ReflectionUtils.getField(field, owner);
    }

    /** The class, then those that it extends or implements. */
    static Stream<Class<?>> hierarchy(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Classes::hierarchy));
    }

    AnnotatedClass annotated(Class<?> type) {
        return mapper.serializationConfig()
                .classIntrospectorInstance()
                .introspectClassAnnotations(mapper.constructType(type));
    }

    boolean hasTypeId(Class<?> type) {
        return typeIds.computeIfAbsent(type, it -> annotated(it).hasAnnotation(JsonTypeInfo.class));
    }

    /** The fields that have to come back as they were. */
    List<Field> state(Class<?> type) {
        return states.computeIfAbsent(type, it -> {
            AnnotatedClass owner = annotated(it);
            List<Field> fields = new ArrayList<>();
            ReflectionUtils.doWithFields(it, fields::add, field -> isState(field) && !isChosen(owner, field));
            return List.copyOf(fields);
        });
    }

    /** A {@code $} marks what a compiler or an enhancer added. */
    private static boolean isState(Field field) {
        return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                && !field.getName().contains("$")
                && field.trySetAccessible();
    }

    private boolean isChosen(AnnotatedClass owner, Field field) {
        String name = field.getName();
        String capital = StringUtils.capitalize(name);
        List<String> names = List.of(name, "get" + capital, "is" + capital, "set" + capital);
        List<AnnotatedMember> members = new ArrayList<>();
        owner.fields().forEach(members::add);
        owner.memberMethods().forEach(members::add);
        JsonIgnoreProperties ignored = owner.getAnnotation(JsonIgnoreProperties.class);
        JsonIncludeProperties included = owner.getAnnotation(JsonIncludeProperties.class);
        return (ignored != null && List.of(ignored.value()).contains(name))
                || (included != null && !List.of(included.value()).contains(name))
                || annotated(field.getType()).hasAnnotation(JsonIgnoreType.class)
                || members.stream()
                        .filter(member -> names.contains(member.getName()))
                        .anyMatch(member -> CHOICES.stream().anyMatch(member::hasAnnotation));
    }
}
