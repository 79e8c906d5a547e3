package dev.txqueue.internal.send;

import dev.txqueue.OutgoingMessage;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Headers;
import dev.txqueue.internal.payload.PayloadType;
import dev.txqueue.internal.payload.TypedBytes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One message while the interceptors see it. */
final class Draft implements OutgoingMessage {

    private final DestinationOptions address;
    private final Object payload;
    private final PayloadType type;
    private Map<String, String> headers;

    Draft(DestinationOptions address, Object payload) {
        this.address = address;
        if (payload instanceof TypedBytes foreign) {
            this.payload = foreign.bytes();
            this.type = new PayloadType(foreign.type(), List.of(), null, false);
        } else {
            this.payload = payload;
            this.type = PayloadType.of(payload.getClass());
        }
        this.headers = address.headers();
    }

    @Override
    public String destination() {
        return address.name();
    }

    @Override
    public boolean isTopic() {
        return address.isTopic();
    }

    @Override
    public @Nullable String type() {
        return type.name();
    }

    @Override
    public Object payload() {
        return payload;
    }

    @Override
    public Map<String, String> headers() {
        return headers;
    }

    @Override
    public void header(String name, String value) {
        headers = Headers.with(headers, name, value);
    }

    /** A message that names a trace already keeps it, and one with no room left goes without. */
    void carry(Map<String, String> trace) {
        if (trace.isEmpty() || !Collections.disjoint(headers.keySet(), trace.keySet())) {
            return;
        }
        Map<String, String> own = headers;
        try {
            trace.forEach(this::header);
        } catch (IllegalArgumentException overLimit) {
            headers = own;
        }
    }

    Content encode(Codecs codecs) {
        Duration ttl = address.timing().ttl() != null ? address.timing().ttl() : type.ttl();
        return new Content(
                type.name(),
                Headers.write(headers),
                codecs.encode("The payload", payload),
                ttl == null ? null : Micros.of(ttl),
                type.atMostOnce());
    }
}
