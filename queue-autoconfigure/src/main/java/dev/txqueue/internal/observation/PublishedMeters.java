package dev.txqueue.internal.observation;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * This application's meters in a registry, which may outlive it or serve other applications too. A registry keeps only
 * the first meter of each name and tags, so applications share that one, and the last to close removes it.
 */
public final class PublishedMeters implements AutoCloseable {

    /** Its lock guards the instances as well. */
    private static final Map<Key, Shared> SHARED = new HashMap<>();

    private final List<Part> parts = new ArrayList<>();
    private @Nullable MeterRegistry registry;

    /** Adds the meters that there are, and from now on each new one. */
    public void publishTo(MeterRegistry application) {
        synchronized (SHARED) {
            registry = application;
            parts.forEach(part -> part.join(application));
        }
    }

    @Override
    public void close() {
        synchronized (SHARED) {
            MeterRegistry application = registry;
            registry = null;
            if (application != null) {
                parts.forEach(part -> part.leave(application));
            }
        }
    }

    void counter(String name, String description, Tags tags, DoubleSupplier count) {
        add(new Part(
                name,
                tags,
                count,
                meter -> {},
                (to, shared) -> FunctionCounter.builder(name, shared, Shared::sum)
                        .description(description)
                        .tags(tags)
                        .register(to)));
    }

    void gauge(String name, String description, Tags tags, DoubleSupplier value) {
        add(new Part(
                name,
                tags,
                value,
                meter -> {},
                (to, shared) -> Gauge.builder(name, shared, Shared::max)
                        .description(description)
                        .tags(tags)
                        .register(to)));
    }

    void timeGauge(String name, String description, Tags tags, DoubleSupplier millis) {
        add(new Part(
                name,
                tags,
                millis,
                meter -> {},
                (to, shared) -> TimeGauge.builder(name, shared, TimeUnit.MILLISECONDS, Shared::max)
                        .description(description)
                        .tags(tags)
                        .register(to)));
    }

    /** Returns what records nanoseconds. It drops them while there is no registry. */
    LongConsumer timer(String name, String description, Tags tags) {
        AtomicReference<@Nullable Timer> published = new AtomicReference<>();
        add(new Part(
                name,
                tags,
                () -> 0,
                meter -> published.set((Timer) meter),
                (to, shared) ->
                        Timer.builder(name).description(description).tags(tags).register(to)));
        return nanos -> {
            Timer timer = published.get();
            if (timer != null) {
                timer.record(nanos, TimeUnit.NANOSECONDS);
            }
        };
    }

    private void add(Part part) {
        synchronized (SHARED) {
            parts.add(part);
            if (registry != null) {
                part.join(registry);
            }
        }
    }

    private record Key(MeterRegistry registry, String name, Tags tags) {}

    /** What one application adds to a meter. */
    private record Part(
            String name,
            Tags tags,
            DoubleSupplier value,
            Consumer<Meter> onJoin,
            BiFunction<MeterRegistry, Shared, Meter> register) {

        void join(MeterRegistry registry) {
            Shared shared = SHARED.computeIfAbsent(new Key(registry, name, tags), key -> new Shared(this, registry));
            shared.values.add(value);
            onJoin.accept(shared.meter);
        }

        void leave(MeterRegistry registry) {
            SHARED.computeIfPresent(new Key(registry, name, tags), (key, shared) -> {
                shared.retire(value);
                if (!shared.values.isEmpty()) {
                    return shared;
                }
                registry.remove(shared.meter);
                return null;
            });
        }
    }

    private static final class Shared {

        private final List<DoubleSupplier> values = new CopyOnWriteArrayList<>();
        private final Meter meter;
        /** What closed applications had counted, since a counter must not go down. */
        private double retired;

        Shared(Part first, MeterRegistry registry) {
            meter = first.register().apply(registry, this);
        }

        synchronized void retire(DoubleSupplier value) {
            values.remove(value);
            if (meter instanceof FunctionCounter) {
                retired += value.getAsDouble();
            }
        }

        synchronized double sum() {
            return retired
                    + values.stream().mapToDouble(DoubleSupplier::getAsDouble).sum();
        }

        double max() {
            return values.stream()
                    .mapToDouble(DoubleSupplier::getAsDouble)
                    .filter(value -> !Double.isNaN(value))
                    .max()
                    .orElse(Double.NaN);
        }
    }
}
