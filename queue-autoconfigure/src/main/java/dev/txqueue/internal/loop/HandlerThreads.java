package dev.txqueue.internal.loop;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The threads that one queue's handlers run on. Only a new thread is free of every thread-local, so each delivery gets
 * one where that is affordable: always with virtual threads, and otherwise after a failure and up to a modest rate. A
 * thread that is reused has its logging, locale, request and security contexts cleared.
 */
public final class HandlerThreads {

    private static final Duration PERIOD = Duration.ofSeconds(5);
    private static final int NODE_THREADS_IN_A_PERIOD = 1000;
    /** A busier queue must reuse threads most of the time anyway, so it leaves the node's new ones to the others. */
    private static final int CALM_DELIVERIES_IN_A_PERIOD = 2 * NODE_THREADS_IN_A_PERIOD;
    /** Beyond the node's, so that a busy queue cannot make a quiet one reuse its threads. */
    private static final int QUEUE_THREADS_IN_A_SECOND = 10;

    private static final AtomicLong COUNT = new AtomicLong();

    private final @Nullable ThreadPoolExecutor platform;
    private final Executor executor;
    private final Quota ofNode;
    private final Quota ofQueue = new Quota(QUEUE_THREADS_IN_A_SECOND, Duration.ofSeconds(1));
    private final Quota calm = new Quota(CALM_DELIVERIES_IN_A_PERIOD, PERIOD);
    private final List<Method> resets = Stream.of(
                    reset("org.springframework.security.core.context.SecurityContextHolder", "clearContext"),
                    reset("org.springframework.web.context.request.RequestContextHolder", "resetRequestAttributes"))
            .flatMap(Optional::stream)
            .toList();
    private volatile long busyUntil = System.nanoTime();

    /** @param ofNode one {@link #nodeAllowance()} for all of a node's queues */
    public HandlerThreads(boolean virtual, Quota ofNode) {
        this.ofNode = ofNode;
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        ThreadFactory inheritingNothing = virtual ? virtualThreads() : task -> new Thread(null, task, "", 0, false);
        ThreadFactory factory = task -> {
            Thread thread = inheritingNothing.newThread(task);
            thread.setName("txqueue-handler-" + COUNT.incrementAndGet());
            thread.setDaemon(true);
            thread.setContextClassLoader(loader);
            thread.setUncaughtExceptionHandler((dead, e) -> {
                if (!(e instanceof Retire)) {
                    LoggerFactory.getLogger(HandlerThreads.class).error("A handler's thread died", e);
                }
            });
            return thread;
        };
        platform = virtual
                ? null
                : new ThreadPoolExecutor(0, Integer.MAX_VALUE, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), factory);
        executor = platform != null ? platform : task -> factory.newThread(task).start();
    }

    public static Quota nodeAllowance() {
        return new Quota(NODE_THREADS_IN_A_PERIOD, PERIOD);
    }

    /** @param task returns whether its thread may be used again */
    public void start(BooleanSupplier task) {
        executor.execute(() -> {
            if (!task.getAsBoolean() && platform != null) {
                throw new Retire();
            }
        });
    }

    /** Readies the calling thread for another delivery, or returns false if it should end instead. */
    public boolean reuse() {
        if (platform == null
                || ofQueue.take()
                || (isCalm() && ofNode.take())
                || TransactionSynchronizationManager.isSynchronizationActive()) {
            return false;
        }
        MDC.clear();
        LocaleContextHolder.resetLocaleContext();
        resets.forEach(reset -> ReflectionUtils.invokeMethod(reset, null));
        return true;
    }

    /** Counts a delivery. */
    private boolean isCalm() {
        long now = System.nanoTime();
        if (!calm.take()) {
            busyUntil = now + PERIOD.toNanos();
        }
        return now - busyUntil >= 0;
    }

    public void close() {
        if (platform != null) {
            platform.shutdown();
        }
    }

    /** Spring's virtual threads inherit thread-locals, and one delivery's thread starts the next. */
    private static ThreadFactory virtualThreads() {
        try {
            Class<?> builder = Class.forName("java.lang.Thread$Builder");
            Object ofVirtual = Thread.class.getMethod("ofVirtual").invoke(null);
            builder.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(ofVirtual, false);
            return (ThreadFactory) builder.getMethod("factory").invoke(ofVirtual);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Virtual threads need Java 21 or later", e);
        }
    }

    private static Optional<Method> reset(String type, String method) {
        ClassLoader loader = HandlerThreads.class.getClassLoader();
        return ClassUtils.isPresent(type, loader)
                ? Optional.of(ClassUtils.getMethod(ClassUtils.resolveClassName(type, loader), method))
                : Optional.empty();
    }

    /** An executor replaces a thread only when its task throws. */
    private static final class Retire extends RuntimeException {

        private static final long serialVersionUID = 1L;

        Retire() {
            super(null, null, false, false);
        }
    }
}
