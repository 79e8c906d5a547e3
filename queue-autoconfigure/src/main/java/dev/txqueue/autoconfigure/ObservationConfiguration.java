package dev.txqueue.autoconfigure;

import dev.txqueue.autoconfigure.settings.TxQueueProperties;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.loop.FindingSource;
import dev.txqueue.internal.observation.ClusterChecks;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.Heartbeat;
import dev.txqueue.internal.observation.Monitor;
import dev.txqueue.internal.observation.NoSecondTimers;
import dev.txqueue.internal.observation.PublishedMeters;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.worker.Workers;
import dev.txqueue.observation.ProcessObservationConvention;
import dev.txqueue.observation.SendObservationConvention;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** Meters, traces and findings. */
@Configuration(proxyBeanMethods = false)
class ObservationConfiguration {

    @Bean
    PublishedMeters txQueuePublishedMeters() {
        return new PublishedMeters();
    }

    @Bean
    QueueMeters txQueueMeters(PublishedMeters published) {
        return new QueueMeters(published);
    }

    /** Asking for the registry any earlier would create it before its own customizers. */
    @Bean
    SmartInitializingSingleton txQueueMeterPublisher(PublishedMeters meters, ObjectProvider<MeterRegistry> registry) {
        return () -> registry.ifUnique(meters::publishTo);
    }

    @Bean
    DepthSampler txQueueDepthSampler(
            Store store, QueueMeters meters, PublishedMeters published, TxQueueProperties properties) {
        return new DepthSampler(
                store.side(),
                store.inspection(),
                store.throttle(),
                meters,
                published,
                properties.metrics().sampleInterval());
    }

    @Bean
    Monitor txQueueMonitor(
            Store store,
            QueueMeters meters,
            PublishedMeters published,
            DepthSampler sampler,
            ObjectProvider<Workers> provider,
            ObjectProvider<FindingSource> sources,
            TxQueueProperties properties) {
        // Looked up late, not injected: Spring would stop a dependent bean first, whatever its phase.
        Supplier<List<Workers>> workers =
                SingletonSupplier.of(() -> provider.stream().toList())::obtain;
        Supplier<List<FindingSource>> parts =
                SingletonSupplier.of(() -> sources.stream().toList())::obtain;
        Duration interval = properties.metrics().sampleInterval();
        Heartbeat heartbeat = new Heartbeat(
                store.side(),
                store.heartbeats(),
                meters,
                interval,
                () -> workers.get().stream()
                        .flatMap(it -> it.queues().entrySet().stream())
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        ClusterChecks checks = new ClusterChecks(
                store.side(), store.inspection(), store.heartbeats(), store.subscriptions(), interval);
        Monitor.Watched watched = new Monitor.Watched(
                () -> workers.get().stream().flatMap(it -> it.status().stream()).toList(),
                () -> parts.get().stream().flatMap(FindingSource::findings),
                Workers.PHASE);
        Monitor monitor = new Monitor(heartbeat, sampler, checks, watched, interval);
        monitor.addGauges(published);
        return monitor;
    }

    @Bean
    NoSecondTimers txQueueNoSecondTimers() {
        return new NoSecondTimers();
    }

    /** The actuator alone would only turn observations into timers, so then none is made. */
    @Bean
    Traces txQueueTraces(
            ObjectProvider<ObservationRegistry> registry,
            ObjectProvider<ObservationHandler<?>> handlers,
            ObjectProvider<SendObservationConvention> send,
            ObjectProvider<ProcessObservationConvention> process) {
        Supplier<ObservationRegistry> observed = SingletonSupplier.of(() -> {
            List<ObservationHandler<?>> all = handlers.stream()
                    .filter(handler -> !(handler instanceof NoSecondTimers))
                    .toList();
            boolean onlyTimers = !all.isEmpty() && all.stream().allMatch(MeterObservationHandler.class::isInstance);
            return onlyTimers ? ObservationRegistry.NOOP : registry.getIfUnique(() -> ObservationRegistry.NOOP);
        })::obtain;
        return new Traces(observed, onFirstUse(send), onFirstUse(process));
    }

    /** A convention may itself depend on the outbox. */
    private static <T> Supplier<Optional<T>> onFirstUse(ObjectProvider<T> bean) {
        return SingletonSupplier.of(() -> Optional.ofNullable(bean.getIfAvailable()))::obtain;
    }
}
