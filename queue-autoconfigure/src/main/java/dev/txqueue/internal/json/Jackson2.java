package dev.txqueue.internal.json;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.util.stream.Stream;

/** Spots what Jackson 3 silently passes over: the trees and the databind annotations of Jackson 2. */
final class Jackson2 {

    static final String ADVICE = "Payloads are written by Jackson 3, which does not know the classes and annotations"
            + " of Jackson 2: use those of tools.jackson.databind in place of com.fasterxml.jackson.databind";

    private Jackson2() {}

    static boolean owns(Class<?> type) {
        return type.getName().startsWith("com.fasterxml.jackson.databind.");
    }

    static boolean isUsedBy(Class<?> type) {
        return Stream.of(type.getDeclaredFields()).map(Field::getType).anyMatch(Jackson2::owns)
                || Stream.<AnnotatedElement[]>of(
                                new Class<?>[] {type}, type.getDeclaredFields(), type.getDeclaredMethods())
                        .flatMap(Stream::of)
                        .flatMap(element -> Stream.of(element.getAnnotations()))
                        .anyMatch(annotation -> owns(annotation.annotationType()));
    }
}
