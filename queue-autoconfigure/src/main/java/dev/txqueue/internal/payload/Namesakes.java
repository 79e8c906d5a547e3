package dev.txqueue.internal.payload;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps a message from being read as an unrelated class that happens to have its type name. */
public final class Namesakes {

    /** Sources come from the database, so there may be any number. */
    private static final int MAX_REMEMBERED = 10_000;

    private record Copy(String source, Class<?> readAs) {}

    private final Set<String> listenedTo = ConcurrentHashMap.newKeySet();
    private final Set<Copy> copies = ConcurrentHashMap.newKeySet();

    /** Notes, before any message is read, a class that one of this application's listeners takes. */
    public void listenTo(Class<?> type) {
        String source = PayloadType.of(type).source();
        if (source != null) {
            listenedTo.add(source);
        }
    }

    /** Throws an {@link IllegalArgumentException} that names both classes if the message's is a namesake of this one. */
    public void check(@Nullable String typeName, @Nullable String source, Class<?> readAs) {
        PayloadType wanted = PayloadType.of(readAs);
        if (source == null
                || wanted.source() == null
                || source.equals(wanted.source())
                || !Objects.equals(typeName, wanted.name())) {
            return;
        }
        Copy copy = new Copy(source, readAs);
        if (!copies.contains(copy)) {
            SourceType.of(readAs).check(source, listenedTo.contains(source));
            if (copies.size() < MAX_REMEMBERED) {
                copies.add(copy);
            }
        }
    }
}
