package dev.txqueue.observation;

import dev.txqueue.Limits;
import dev.txqueue.observation.QueueObservation.Key;
import io.micrometer.common.KeyValues;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The span name and low-cardinality keys of one operation, made once for each destination. */
final class DestinationKeys {

    /** Names can come from data, and each value of a low-cardinality key gets meters that are never freed. */
    private static final int MAX_DESTINATIONS = 1000;

    record Named(String spanName, KeyValues keys) {}

    private final String operation;
    private final KeyValues ofOthers;
    private final Map<String, Named> known = new ConcurrentHashMap<>();

    DestinationKeys(String operation) {
        this.operation = operation;
        this.ofOthers = keys(Limits.RESERVED_PREFIX + "other");
    }

    static KeyValues batchSize(int messages) {
        return messages > 1 ? KeyValues.of(Key.BATCH_SIZE.withValue(Integer.toString(messages))) : KeyValues.empty();
    }

    Named of(String destination) {
        Named named = known.get(destination);
        if (named != null) {
            return named;
        }
        String spanName = operation + " " + destination;
        return known.size() < MAX_DESTINATIONS
                ? known.computeIfAbsent(destination, it -> new Named(spanName, keys(it)))
                : new Named(spanName, ofOthers);
    }

    private KeyValues keys(String destination) {
        return KeyValues.of(
                Key.SYSTEM.withValue("txqueue"),
                Key.OPERATION.withValue(operation),
                Key.DESTINATION.withValue(destination));
    }
}
