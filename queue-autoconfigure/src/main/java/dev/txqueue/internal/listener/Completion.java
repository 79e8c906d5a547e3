package dev.txqueue.internal.listener;

import dev.txqueue.internal.handler.AsyncResults;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** How a worker tells that a listener has finished. */
final class Completion {

    private static final Set<String> KOTLIN_WORK =
            Set.of("kotlinx.coroutines.Job", "kotlinx.coroutines.Deferred", "kotlinx.coroutines.flow.Flow");

    private Completion() {}

    /** Whether the listener's work may go on after its method has returned. */
    static boolean isAsynchronous(ListenerMethod listener) {
        return hasAsync(listener)
                || listener.suspends()
                || AsyncResults.isAwaited(listener.method().getReturnType());
    }

    /** Refuses a listener that would be acknowledged before it has finished. */
    static void check(ListenerMethod listener) {
        if (listener.suspends()
                && !(KotlinDetector.isKotlinReflectPresent()
                        && ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", null))) {
            throw listener.refused(
                    "is a suspend function, which Spring cannot call without two libraries",
                    "Add kotlin-reflect and kotlinx-coroutines-reactor");
        }
        Class<?> returned = new MethodParameter(listener.method(), -1).getParameterType();
        if (!AsyncResults.isAwaited(returned) && isUnfinishedWork(returned)) {
            throw listener.refused(
                    "returns a " + returned.getSimpleName() + ", which would be acknowledged before it has finished",
                    "Return a CompletionStage or a Mono, make it a suspend function, or block");
        }
        if (hasAsync(listener)
                && !CompletionStage.class.isAssignableFrom(listener.method().getReturnType())) {
            throw listener.refused(
                    "is @Async, so it would be acknowledged before it has run",
                    "Remove @Async and raise the queue's concurrency, or return a CompletableFuture");
        }
    }

    private static boolean isUnfinishedWork(Class<?> type) {
        return Future.class.isAssignableFrom(type)
                || Flow.Publisher.class.isAssignableFrom(type)
                || KOTLIN_WORK.contains(type.getName())
                || (type != Object.class
                        && ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null);
    }

    private static boolean hasAsync(ListenerMethod listener) {
        return AnnotatedElementUtils.hasAnnotation(listener.method(), Async.class)
                || AnnotatedElementUtils.hasAnnotation(listener.beanType(), Async.class);
    }
}
