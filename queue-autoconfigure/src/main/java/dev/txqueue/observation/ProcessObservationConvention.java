package dev.txqueue.observation;

import dev.txqueue.Delivery;
import dev.txqueue.observation.QueueObservation.Key;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names and tags the observation of a listener's call. To change either, declare a bean that extends this class. */
public class ProcessObservationConvention implements ObservationConvention<ProcessObservationConvention.Context> {

    private final DestinationKeys destinations = new DestinationKeys("process");

    @Override
    public String getName() {
        return "txqueue.process";
    }

    @Override
    public String getContextualName(Context context) {
        return destinations.of(context.queue()).spanName();
    }

    @Override
    public KeyValues getLowCardinalityKeyValues(Context context) {
        return destinations.of(context.queue()).keys();
    }

    @Override
    public KeyValues getHighCardinalityKeyValues(Context context) {
        return context.keys;
    }

    @Override
    public final boolean supportsContext(Observation.Context context) {
        return context instanceof Context;
    }

    /** A call of a listener, with one message or a batch. */
    public static final class Context extends ReceiverContext<List<Delivery>> {

        private final List<Delivery> deliveries;
        /** Micrometer asks for them at the start and again at the stop. */
        private final KeyValues keys;

        public Context(List<Delivery> deliveries) {
            super(Context::sharedHeader, Kind.CONSUMER);
            Delivery first = deliveries.get(0);
            this.deliveries = deliveries;
            this.keys = KeyValues.of(
                            Key.MESSAGE_ID.withValue(Long.toString(first.id())),
                            Key.ATTEMPT.withValue(Integer.toString(first.attempt())))
                    .and(DestinationKeys.batchSize(deliveries.size()));
            setCarrier(deliveries);
        }

        public String queue() {
            return deliveries.get(0).queue();
        }

        /** Never empty. */
        public List<Delivery> deliveries() {
            return deliveries;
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
