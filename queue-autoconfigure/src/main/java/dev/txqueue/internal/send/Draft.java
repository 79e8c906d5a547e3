package dev.txqueue.internal.send;

import dev.txqueue.OutgoingMessage;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Headers;
import dev.txqueue.internal.payload.PayloadType;
import dev.txqueue.internal.payload.TypedBytes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One message before it is encoded, as the interceptors see it. */
public final class Draft implements OutgoingMessage {

    private final DefaultDestination destination;
    private final Object payload;
    private final PayloadType type;
    private Map<String, String> headers;

    Draft(DefaultDestination destination, Object payload) {
        Assert.notNull(payload, "The payload must not be null");
        this.destination = destination;
        if (payload instanceof TypedBytes foreign) {
            this.payload = foreign.bytes();
            this.type = new PayloadType(foreign.type(), List.of(), null, false);
        } else {
            this.payload = payload;
            this.type = PayloadType.of(payload.getClass());
        }
        this.headers = destination.headers();
    }

    @Override
    public String destination() {
        return destination.name();
    }

    @Override
    public boolean isTopic() {
        return destination.isTopic();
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

    /** The payload's class has its say where the destination has none. */
    public NewMessage encode(Codecs codecs) {
        SendOptions options = destination.options();
        Duration ttl = type.ttl();
        options = options.ttl() == null && ttl != null ? options.ttl(ttl) : options;
        options = type.atMostOnce() ? options.atMostOnce() : options;
        return new NewMessage(
                destination.name(),
                destination.isTopic(),
                options,
                new Content(type.name(), type.source(), Headers.write(headers), codecs.encode("The payload", payload)));
    }
}
