package dev.txqueue.internal.message;

import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * What a message says.
 *
 * @param sourceType the class from which the type name was derived
 * @param headers as {@link Headers} writes them
 */
public record Content(
        @Nullable String type,
        @Nullable String sourceType,
        @Nullable String headers,
        Encoded payload) {

    /** The bytes of the payload and headers, which count against the limits of a lease or a statement. */
    public long size() {
        return payload.bytes().length + (headers == null ? 0L : headers.getBytes(StandardCharsets.UTF_8).length);
    }

    /** Gives the content to a statement that stores it. */
    public Sql bindTo(Sql insert) {
        return insert.with("type", type)
                .with("sourceType", sourceType)
                .with("headers", headers)
                .with("codec", payload.codec())
                .with("payload", payload.bytes());
    }
}
