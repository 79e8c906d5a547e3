package dev.txqueue.internal.handler;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** The values that a handler may return before its work is done: a stage, a {@code Mono} or the like. */
public final class AsyncResults {

    private static final boolean HAS_REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Mono", AsyncResults.class.getClassLoader());

    private AsyncResults() {}

    /** Whether a delivery waits for a value of this type. */
    public static boolean isAwaited(Class<?> type) {
        return CompletionStage.class.isAssignableFrom(type) || singleValued(type) != null;
    }

    /** Starts the work behind a result, if it needs starting. Null for a result that is a plain value. */
    public static @Nullable CompletionStage<?> stageOf(@Nullable Object result) {
        if (result == null || result instanceof CompletionStage) {
            return (CompletionStage<?>) result;
        }
        ReactiveAdapter adapter = singleValued(result.getClass());
        return adapter == null ? null : Reactor.subscribe(adapter, result);
    }

    private static @Nullable ReactiveAdapter singleValued(Class<?> type) {
        ReactiveAdapter adapter =
                HAS_REACTOR ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) : null;
        return adapter == null || adapter.isMultiValue() ? null : adapter;
    }

    /** Loaded only where the application has Reactor. */
    private static final class Reactor {

        static CompletionStage<?> subscribe(ReactiveAdapter adapter, Object result) {
            return Mono.from(adapter.toPublisher(result)).toFuture();
        }
    }
}
