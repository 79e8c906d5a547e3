package dev.txqueue.test;

import static java.util.Objects.requireNonNull;

/** A signal that a {@link RecordingOutbox} has given to a workflow. */
public final class SentSignal {

    private final String queue;
    private final String dedupKey;
    private final String name;
    private final StoredPayload payload;

    SentSignal(String queue, String dedupKey, String name, StoredPayload payload) {
        this.queue = queue;
        this.dedupKey = dedupKey;
        this.name = name;
        this.payload = payload;
    }

    public String queue() {
        return queue;
    }

    public String dedupKey() {
        return dedupKey;
    }

    public String name() {
        return name;
    }

    /** The payload, as a workflow that awaits this type would get it. */
    public <T> T payload(Class<T> type) {
        return requireNonNull(payload.codecs().decodeAs(payload.encoded(), type));
    }

    @Override
    public String toString() {
        return name + " to " + dedupKey + " on " + queue + ": " + payload;
    }
}
