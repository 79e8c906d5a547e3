package dev.txqueue.internal.observation;

import dev.txqueue.observation.ProcessObservationConvention;
import dev.txqueue.observation.QueueObservation;
import dev.txqueue.observation.SendObservationConvention;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.observation.Observation;
import java.util.Objects;
import org.springframework.core.Ordered;

/**
 * Keeps TxQueue's observations from also becoming timers, which {@link QueueMeters} has already and at far less cost.
 * Spring Boot gives an observation to the first meter handler that takes it.
 */
public final class NoSecondTimers implements MeterObservationHandler<Observation.Context>, Ordered {

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof SendObservationConvention.Context
                || context instanceof ProcessObservationConvention.Context
                || Objects.equals(QueueObservation.STEP.getName(), context.getName());
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }
}
