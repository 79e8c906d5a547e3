package dev.txqueue.observation;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import java.util.Map;

/** Names and tags the observation of a send. To change either, declare a bean that extends this class. */
public class SendObservationConvention implements ObservationConvention<SendObservationConvention.Context> {

    private final DestinationKeys destinations = new DestinationKeys("send");

    @Override
    public String getName() {
        return "txqueue.send";
    }

    @Override
    public String getContextualName(Context context) {
        return destinations.of(context.destination()).spanName();
    }

    @Override
    public KeyValues getLowCardinalityKeyValues(Context context) {
        return destinations.of(context.destination()).keys();
    }

    @Override
    public KeyValues getHighCardinalityKeyValues(Context context) {
        return DestinationKeys.batchSize(context.messages());
    }

    @Override
    public final boolean supportsContext(Observation.Context context) {
        return context instanceof Context;
    }

    /** A send that is about to be made. Its carrier takes the headers that each of its messages gets. */
    public static final class Context extends SenderContext<Map<String, String>> {

        private final String destination;
        private final int messages;

        public Context(String destination, int messages, Map<String, String> headers) {
            super((carrier, name, value) -> headers.put(name, value), Kind.PRODUCER);
            this.destination = destination;
            this.messages = messages;
            setCarrier(headers);
        }

        /** The name of the queue or topic. */
        public String destination() {
            return destination;
        }

        public int messages() {
            return messages;
        }
    }
}
