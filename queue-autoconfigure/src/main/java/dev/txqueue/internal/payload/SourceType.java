package dev.txqueue.internal.payload;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.springframework.util.StringUtils;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;

/**
 * Tells a copy or another version of a class from an unrelated class of the same simple name. Each message stores a
 * short {@link #text} for its class: where the class is declared, a mark, a digest of its full name, and one of each
 * field's name. Stored messages depend on that format.
 */
final class SourceType {

    private static final char IN_SUPERTYPE = '<';
    private static final char ELSEWHERE = ':';
    private static final int MAX_PLACE = 40;
    private static final int CLASS_DIGEST = 5;
    private static final int FIELD_DIGEST = 3;
    private static final int MAX_FIELDS = 300;

    private static final ClassValue<SourceType> TYPES = new ClassValue<>() {
        @Override
        protected SourceType computeValue(Class<?> type) {
            return new SourceType(type);
        }
    };

    private final Class<?> type;
    private final Parts own;
    private final String text;
    /** For each field that reading fills, the names that it goes by. */
    private final List<Set<String>> needed;

    private final Set<String> known = new HashSet<>();
    /** Other classes under one of its sealed supertypes, which are there to be told from it. */
    private final Set<String> siblings;

    private SourceType(Class<?> type) {
        Class<?> outer = type.getEnclosingClass();
        String place = outer != null ? outer.getSimpleName() : StringUtils.unqualify(type.getPackageName());
        List<String> written = properties(type, true)
                .filter(BeanPropertyDefinition::couldSerialize)
                .map(property -> field(property.getName()))
                .limit(MAX_FIELDS)
                .toList();
        this.type = type;
        this.own = new Parts(
                place.codePoints()
                        .limit(MAX_PLACE)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining()),
                outer != null && outer.isAssignableFrom(type),
                id(type),
                written);
        this.text = own.toString();
        this.needed = properties(type, false)
                .filter(BeanPropertyDefinition::couldDeserialize)
                .map(SourceType::names)
                .toList();
        this.siblings = sealedAbove(type)
                .flatMap(SourceType::permitted)
                .filter(it -> it != type)
                .map(SourceType::id)
                .collect(Collectors.toSet());
        known.addAll(written);
        needed.forEach(known::addAll);
    }

    static SourceType of(Class<?> type) {
        return TYPES.get(type);
    }

    String text() {
        return text;
    }

    /**
     * Throws unless a message from that source can be read as this class. A copy may leave fields out, and a later
     * version may add some, but a class that does both is another one.
     *
     * @param listenedTo whether this application has a listener of the source as well, which is then no old version
     */
    void check(String source, boolean listenedTo) {
        Parts sender = Parts.parse(source);
        if (sender.id().equals(own.id())) {
            return;
        }
        boolean lacksFields =
                needed.stream().anyMatch(names -> sender.fields().stream().noneMatch(names::contains));
        boolean otherFamily =
                sender.inSupertype() && own.inSupertype() && !sender.place().equals(own.place());
        if (siblings.contains(sender.id())
                || (lacksFields && (listenedTo || otherFamily || !known.containsAll(sender.fields())))) {
            throw new IllegalArgumentException(("It was sent as %s.%s, another class of that name. Give each its own"
                            + " @MessageType, or put @MessageType(\"%2$s\") on %s to take it all the same")
                    .formatted(sender.place(), type.getSimpleName(), type.getName()));
        }
    }

    /** A default mapper is asked, so that sender and listener agree whatever their settings. */
    private static Stream<BeanPropertyDefinition> properties(Class<?> type, boolean writing) {
        JsonMapper mapper = JsonMapper.shared();
        JavaType bean = mapper.constructType(type);
        ClassIntrospector classes =
                (writing ? mapper.serializationConfig() : mapper.deserializationConfig()).classIntrospectorInstance();
        try {
            AnnotatedClass annotated = classes.introspectClassAnnotations(bean);
            return type.isEnum()
                    ? Stream.empty()
                    : (writing
                                    ? classes.introspectForSerialization(bean, annotated)
                                    : classes.introspectForDeserialization(bean, annotated))
                            .findProperties().stream();
        } catch (RuntimeException needsTheApplicationsModules) {
            return Stream.empty();
        }
    }

    private static Set<String> names(BeanPropertyDefinition property) {
        DeserializationConfig config = JsonMapper.shared().deserializationConfig();
        List<PropertyName> aliases =
                config.getAnnotationIntrospector().findPropertyAliases(config, property.getPrimaryMember());
        return Stream.concat(
                        Stream.of(property.getFullName()),
                        Stream.ofNullable(aliases).flatMap(List::stream))
                .map(name -> field(name.getSimpleName()))
                .collect(Collectors.toSet());
    }

    private static Stream<Class<?>> sealedAbove(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(Class::isSealed)
                .flatMap(parent -> Stream.concat(Stream.of(parent), sealedAbove(parent)));
    }

    private static Stream<Class<?>> permitted(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(SourceType::permitted)
                : Stream.of(type);
    }

    private static String id(Class<?> type) {
        return digest(type.getName(), CLASS_DIGEST);
    }

    /** The same under any naming strategy. */
    private static String field(String name) {
        return digest(name.replaceAll("[-_.]", "").toLowerCase(Locale.ROOT), FIELD_DIGEST);
    }

    private static String digest(String name, int length) {
        CRC32 sum = new CRC32();
        sum.update(name.getBytes(StandardCharsets.UTF_8));
        return Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(Integer.BYTES)
                        .putInt((int) sum.getValue())
                        .array())
                .substring(0, length);
    }

    private record Parts(String place, boolean inSupertype, String id, List<String> fields) {

        static Parts parse(String text) {
            int mark = Math.max(text.indexOf(IN_SUPERTYPE), text.indexOf(ELSEWHERE));
            int first = mark + 1 + CLASS_DIGEST;
            return new Parts(
                    text.substring(0, mark),
                    text.charAt(mark) == IN_SUPERTYPE,
                    text.substring(mark + 1, first),
                    IntStream.iterate(first, at -> at < text.length(), at -> at + FIELD_DIGEST)
                            .mapToObj(at -> text.substring(at, at + FIELD_DIGEST))
                            .toList());
        }

        @Override
        public String toString() {
            return place + (inSupertype ? IN_SUPERTYPE : ELSEWHERE) + id + String.join("", fields);
        }
    }
}
