package dev.txqueue.internal.loop;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Empties the calling thread's thread-locals. Java cannot list them, so they are read through {@code Unsafe}, which writes nothing. */
final class ThreadLocals {

    /** The JDK's own subclasses cache native buffers, and hold nothing of the application's. */
    private static final ClassValue<Boolean> IS_JDK_CACHE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getClassLoader() == null && !type.getPackageName().equals("java.lang");
        }
    };

    private static final @Nullable Fields FIELDS = Fields.find();

    private ThreadLocals() {}

    static boolean canBeCleared() {
        return FIELDS != null;
    }

    static void clear() {
        Fields fields = requireNonNull(FIELDS);
        clear(fields, fields.own());
        clear(fields, fields.inheritable());
    }

    private static void clear(Fields fields, MethodHandle mapOfThread) {
        Object map = read(mapOfThread, Thread.currentThread());
        if (map != null) {
            // A removal moves other entries.
            for (Reference<?> entry : ((Reference<?>[]) requireNonNull(read(fields.table(), map))).clone()) {
                if (entry != null
                        && entry.get() instanceof ThreadLocal<?> local
                        && !IS_JDK_CACHE.get(local.getClass())) {
                    local.remove();
                }
            }
        }
    }

    private static @Nullable Object read(MethodHandle field, Object owner) {
        try {
            return field.invokeExact(owner);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** A reader for each of a thread's two maps, and for a map's entries. */
    private record Fields(MethodHandle own, MethodHandle inheritable, MethodHandle table) {

        /** Null on a JVM that lacks the module {@code jdk.unsupported}, or has other fields. */
        static @Nullable Fields find() {
            try {
                Field own = Thread.class.getDeclaredField("threadLocals");
                return new Fields(
                        reader(own),
                        reader(Thread.class.getDeclaredField("inheritableThreadLocals")),
                        reader(own.getType().getDeclaredField("table")));
            } catch (ReflectiveOperationException | RuntimeException e) {
                return null;
            }
        }

        private static MethodHandle reader(Field field) throws ReflectiveOperationException {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            MethodHandle get =
                    MethodHandles.publicLookup().unreflect(type.getMethod("getObject", Object.class, long.class));
            return MethodHandles.insertArguments(
                    get.bindTo(unsafe),
                    1,
                    type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, field));
        }
    }
}
