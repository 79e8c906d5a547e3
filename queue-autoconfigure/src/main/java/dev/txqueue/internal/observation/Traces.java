package dev.txqueue.internal.observation;

import dev.txqueue.Delivery;
import dev.txqueue.DeliveryInterceptor;
import dev.txqueue.Limits;
import dev.txqueue.RetryLaterException;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Observes sends and deliveries. The trace travels in the message's headers, so it reaches every node and retry. */
public final class Traces {

    /** Names can come from data, and each value of a low-cardinality key gets meters that are never freed. */
    private static final int MAX_DESTINATIONS = 1000;

    private static final Operation SEND = new Operation("txqueue.send", "send");
    private static final Operation PROCESS = new Operation("txqueue.process", "process");

    private final Supplier<ObservationRegistry> registry;
    private final Set<String> destinations = ConcurrentHashMap.newKeySet();

    /** @param registry first asked on use, and {@link ObservationRegistry#NOOP} where nothing would read a trace */
    public Traces(Supplier<ObservationRegistry> registry) {
        this.registry = registry;
    }

    /** Runs a send of this many messages, and gives it the headers that carry the trace. */
    public <T> T send(String destination, int messages, Function<Map<String, String>, T> send) {
        if (registry.get().isNoop() || messages == 0) {
            return send.apply(Map.of());
        }
        Map<String, String> headers = new LinkedHashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, name, value) -> headers.put(name, value), Kind.PRODUCER);
        context.setCarrier(headers);
        Observation observation =
                observation(SEND, destination, messages, context).start();
        try (Observation.Scope scope = observation.openScope()) {
            return send.apply(headers);
        } catch (RuntimeException | Error e) {
            observation.error(e);
            throw e;
        } finally {
            observation.stop();
        }
    }

    /** The application's interceptors, inside one that observes them. */
    public List<DeliveryInterceptor> around(List<DeliveryInterceptor> interceptors) {
        List<DeliveryInterceptor> all = new ArrayList<>(interceptors);
        if (!registry.get().isNoop()) {
            all.add(0, new Processing());
        }
        return List.copyOf(all);
    }

    private Observation observation(
            Operation operation, String destination, int messages, Observation.Context context) {
        if (!destinations.contains(destination) && destinations.size() < MAX_DESTINATIONS) {
            destinations.add(destination);
        }
        boolean named = destinations.contains(destination);
        if (messages > 1) {
            context.addHighCardinalityKeyValue(
                    KeyValue.of("messaging.batch.message_count", Integer.toString(messages)));
        }
        return Observation.createNotStarted(operation.name(), () -> context, registry.get())
                .contextualName(operation.type() + " " + destination)
                .lowCardinalityKeyValue("messaging.system", "txqueue")
                .lowCardinalityKeyValue("messaging.operation.type", operation.type())
                .lowCardinalityKeyValue(
                        "messaging.destination.name", named ? destination : Limits.RESERVED_PREFIX + "other");
    }

    private record Operation(String name, String type) {}

    private final class Processing implements DeliveryInterceptor {

        @Override
        public void around(Delivery delivery, Invocation invocation) throws Throwable {
            aroundBatch(List.of(delivery), invocation);
        }

        @Override
        public void aroundBatch(List<Delivery> deliveries, Invocation invocation) throws Throwable {
            Delivery first = deliveries.get(0);
            ReceiverContext<List<Delivery>> context = new ReceiverContext<>(Processing::sharedHeader, Kind.CONSUMER);
            context.setCarrier(deliveries);
            Observation observation = observation(PROCESS, first.queue(), deliveries.size(), context)
                    .highCardinalityKeyValue("messaging.message.id", Long.toString(first.id()))
                    .highCardinalityKeyValue("txqueue.attempt", Integer.toString(first.attempt()))
                    .start();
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

        /** A batch goes on with a trace, or its baggage, only where all of its messages have the same. */
        private static @Nullable String sharedHeader(List<Delivery> deliveries, String name) {
            String value = deliveries.get(0).headers().get(name);
            for (int i = 1; value != null && i < deliveries.size(); i++) {
                if (!value.equals(deliveries.get(i).headers().get(name))) {
                    return null;
                }
            }
            return value;
        }
    }
}
