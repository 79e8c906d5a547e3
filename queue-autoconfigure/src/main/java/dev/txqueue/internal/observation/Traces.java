package dev.txqueue.internal.observation;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.RetryLaterException;
import dev.txqueue.observation.ProcessObservationConvention;
import dev.txqueue.observation.QueueObservation;
import dev.txqueue.observation.SendObservationConvention;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;

/** Observes sends and deliveries. The trace travels in the message's headers, so it reaches every node and retry. */
public final class Traces {

    private final Supplier<ObservationRegistry> registry;
    private final SendObservationConvention defaultSend = new SendObservationConvention();
    private final ProcessObservationConvention defaultProcess = new ProcessObservationConvention();
    private final Supplier<Optional<SendObservationConvention>> customSend;
    private final Supplier<Optional<ProcessObservationConvention>> customProcess;

    /**
     * Each supplier is first asked on use.
     *
     * @param registry {@link ObservationRegistry#NOOP} where nothing would read a trace
     */
    public Traces(
            Supplier<ObservationRegistry> registry,
            Supplier<Optional<SendObservationConvention>> customSend,
            Supplier<Optional<ProcessObservationConvention>> customProcess) {
        this.registry = registry;
        this.customSend = customSend;
        this.customProcess = customProcess;
    }

    /** Runs a send of this many messages, and gives it the headers that carry the trace. */
    public <T> T send(String destination, int messages, Function<Map<String, String>, T> send) {
        if (registry.get().isNoop() || messages == 0) {
            return send.apply(Map.of());
        }
        Map<String, String> headers = new LinkedHashMap<>();
        Observation observation = QueueObservation.SEND.start(
                customSend.get().orElse(null),
                defaultSend,
                () -> new SendObservationConvention.Context(destination, messages, headers),
                registry.get());
        try (Observation.Scope scope = observation.openScope()) {
            return send.apply(headers);
        } catch (RuntimeException | Error e) {
            observation.error(e);
            throw e;
        } finally {
            observation.stop();
        }
    }

    /** Runs one attempt of a workflow's step, within the delivery's observation. */
    public <T> T step(String queue, String name, Callable<T> work) throws Exception {
        if (registry.get().isNoop()) {
            return work.call();
        }
        return QueueObservation.STEP
                .observation(registry.get())
                .contextualName("step " + name)
                .lowCardinalityKeyValues(KeyValues.of(
                        QueueObservation.Key.SYSTEM.withValue("txqueue"),
                        QueueObservation.Key.OPERATION.withValue("step"),
                        QueueObservation.Key.DESTINATION.withValue(queue)))
                .highCardinalityKeyValue(QueueObservation.Key.STEP.withValue(name))
                .observeChecked(work::call);
    }

    /** The application's interceptors, inside one that observes them. */
    public List<DeliveryInterceptor> around(List<DeliveryInterceptor> interceptors) {
        List<DeliveryInterceptor> all = new ArrayList<>(interceptors);
        if (!registry.get().isNoop()) {
            all.add(0, new Processing());
        }
        return List.copyOf(all);
    }

    private final class Processing implements DeliveryInterceptor {

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            aroundBatch(List.of(delivery), invocation);
        }

        @Override
        public void aroundBatch(List<Delivery> deliveries, Invocation invocation) throws Throwable {
            Observation observation = QueueObservation.PROCESS.start(
                    customProcess.get().orElse(null),
                    defaultProcess,
                    () -> new ProcessObservationConvention.Context(deliveries),
                    registry.get());
            try (Observation.Scope scope = observation.openScope()) {
                invocation.proceed();
            } catch (RetryLaterException notAFailure) {
                throw notAFailure;
            } catch (Throwable e) {
                observation.error(e);
                throw e;
            } finally {
                observation.stop();
            }
        }
    }
}
