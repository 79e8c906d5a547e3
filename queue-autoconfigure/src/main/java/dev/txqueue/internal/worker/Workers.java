package dev.txqueue.internal.worker;

import dev.txqueue.Finding;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.loop.FindingSource;
import dev.txqueue.internal.loop.HandlerThreads;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.Subscriptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Starts and stops this node's workers with the application. They can start again after a stop. */
public final class Workers implements SmartLifecycle, FindingSource, AutoCloseable {

    /** That of the web server's graceful shutdown, so that requests and deliveries drain side by side. */
    public static final int PHASE = SmartLifecycle.DEFAULT_PHASE - 1024;

    private final BiFunction<List<Endpoint>, List<Subscriptions.Declared>, WorkerRun> newRun;
    private final Supplier<List<Endpoint>> endpoints;
    private final Supplier<List<Subscriptions.Declared>> subscriptions;
    private final List<WorkerRun> runs = new ArrayList<>();
    private @Nullable WorkerRun current;
    private @Nullable Thread lifetime;
    private CompletableFuture<Runnable> stopRequest = new CompletableFuture<>();

    public Workers(
            Store store,
            Deliverer deliverer,
            HandlerThreads threads,
            WorkerSettings settings,
            Supplier<List<Endpoint>> endpoints,
            Supplier<List<Subscriptions.Declared>> subscriptions) {
        this.newRun = (enabled, served) -> new WorkerRun(store, deliverer, threads, settings, enabled, served);
        this.endpoints = endpoints;
        this.subscriptions = subscriptions;
    }

    @Override
    public synchronized void start() {
        if (current != null) {
            return;
        }
        List<Endpoint> enabled = enabledEndpoints();
        Set<String> queues = enabled.stream().map(Endpoint::queue).collect(Collectors.toSet());
        List<Subscriptions.Declared> served = subscriptions.get().stream()
                .filter(it -> queues.contains(it.queue()))
                .toList();
        WorkerRun run = newRun.apply(enabled, served);
        runs.removeIf(WorkerRun::isClosed);
        runs.add(run);
        current = run;
        run.start();

        CompletableFuture<Runnable> request = new CompletableFuture<>();
        stopRequest = request;
        // An application that only listens has no other thread to keep its JVM alive.
        lifetime = new Thread(() -> drainOnRequest(run, request), "txqueue-workers");
        lifetime.setDaemon(enabled.isEmpty());
        lifetime.start();
    }

    @Override
    public synchronized void stop(Runnable whenDrained) {
        if (current == null) {
            whenDrained.run();
            return;
        }
        current.stopLeasing();
        current = null;
        stopRequest.complete(whenDrained);
    }

    @Override
    public void stop() {
        stop(() -> {});
        awaitDrained();
    }

    /** Blocks until a stop has run its course, which may take longer than Spring waits for one phase. */
    public void awaitDrained() {
        Thread draining;
        synchronized (this) {
            draining = current == null ? lifetime : null;
        }
        try {
            if (draining != null) {
                draining.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return current != null;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** How the threads that messages depend on are doing, or nothing while the workers are stopped. */
    public synchronized List<Loop.Status> status() {
        return current == null
                ? List.of()
                : current.vitalLoops().stream().map(Loop::status).toList();
    }

    @Override
    public synchronized Stream<Finding> findings() {
        return current == null ? Stream.empty() : current.findings();
    }

    /** The queues that this node leases from while it runs. */
    public Map<String, QueuePolicy> queues() {
        return enabledEndpoints().stream().collect(Collectors.toMap(Endpoint::queue, Endpoint::policy));
    }

    @Override
    public void close() {
        stop();
        synchronized (this) {
            runs.forEach(WorkerRun::close);
        }
    }

    private List<Endpoint> enabledEndpoints() {
        return endpoints.get().stream()
                .filter(endpoint -> endpoint.policy().enabled())
                .toList();
    }

    private static void drainOnRequest(WorkerRun run, CompletableFuture<Runnable> request) {
        Runnable whenDrained = request.join();
        try {
            run.drain();
        } catch (InterruptedException e) {
            run.close();
        } finally {
            whenDrained.run();
        }
    }
}
