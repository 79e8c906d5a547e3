package dev.txqueue.internal.loop;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/**
 * The node's threads for the application's code. No task sees a thread-local of another: it gets a new virtual thread,
 * or a platform thread that has been emptied, or else a new one. It is no {@link Executor}, since such a bean would
 * switch off Spring Boot's own.
 */
public final class HandlerThreads {

    /** From this version a virtual thread that holds a monitor is not pinned, and reading a thread's fields draws a warning. */
    private static final int UNPINNED_SINCE = 24;

    private static final AtomicLong COUNT = new AtomicLong();

    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final boolean reusesThreads;
    private final Executor threads;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean recruiting = new AtomicBoolean();

    /** @param virtual whether the application has asked for virtual threads */
    public HandlerThreads(boolean virtual) {
        boolean platform = !virtual && Runtime.version().feature() < UNPINNED_SINCE;
        ThreadFactory inheritingNothing = platform ? task -> new Thread(null, task, "", 0, false) : virtualThreads();
        ThreadFactory factory = task -> {
            Thread thread = inheritingNothing.newThread(task);
            thread.setName("txqueue-handler-" + COUNT.incrementAndGet());
            thread.setDaemon(true);
            thread.setContextClassLoader(loader);
            return thread;
        };
        reusesThreads = platform && ThreadLocals.canBeCleared();
        threads = reusesThreads
                ? new ThreadPoolExecutor(0, Integer.MAX_VALUE, 2, TimeUnit.SECONDS, new SynchronousQueue<>(), factory)
                : task -> factory.newThread(task).start();
    }

    /** Never waits for another task. Threads are added one at a time, so quick tasks share a few. */
    public void execute(Runnable task) {
        if (reusesThreads) {
            tasks.add(task);
            recruit();
        } else {
            threads.execute(task);
        }
    }

    /** Readies the calling thread for other code, or returns false if that needs a task of its own. */
    public boolean cleanCurrent() {
        if (reusesThreads) {
            ThreadLocals.clear();
            Thread.currentThread().setContextClassLoader(loader);
            Thread.interrupted();
        }
        return reusesThreads;
    }

    private void recruit() {
        if (!tasks.isEmpty() && recruiting.compareAndSet(false, true)) {
            try {
                threads.execute(this::work);
            } catch (OutOfMemoryError noThread) {
                // The tasks wait for a thread that finishes, or for the next try.
                recruiting.set(false);
                LoggerFactory.getLogger(HandlerThreads.class).warn("No thread for a handler: {}", noThread.toString());
            }
        }
    }

    private void work() {
        recruiting.set(false);
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            recruit();
            task.run();
            cleanCurrent();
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
}
