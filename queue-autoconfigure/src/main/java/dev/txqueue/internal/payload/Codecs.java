package dev.txqueue.internal.payload;

import dev.txqueue.Limits;
import dev.txqueue.PayloadCodec;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The codec that writes, and all that can read. */
public final class Codecs {

    private final PayloadCodec writer;
    private final Map<String, PayloadCodec> readers = new HashMap<>();
    private final long maxBytes;
    private final Namesakes namesakes = new Namesakes();

    public Codecs(PayloadCodec writer, List<PayloadCodec> readers, long maxBytes) {
        this.writer = writer;
        this.maxBytes = maxBytes;
        for (PayloadCodec codec : readers) {
            if (this.readers.put(Limits.name("A PayloadCodec's name", codec.name()), codec) != null) {
                throw new IllegalStateException("Two PayloadCodec beans are named '" + codec.name() + "'. Rename one.");
            }
        }
    }

    /**
     * Writes a payload, reply or checkpoint.
     *
     * @param what how an error starts, such as "The payload"
     */
    public Encoded encode(String what, @Nullable Object value) {
        if (value == null) {
            throw new IllegalArgumentException(what + " must not be null");
        }
        byte[] bytes;
        try {
            bytes = writer.encode(value);
        } catch (RuntimeException | StackOverflowError e) {
            throw new IllegalArgumentException(
                    "%s, a %s, cannot be encoded: %s"
                            .formatted(what, value.getClass().getName(), e),
                    e);
        }
        if (bytes.length > maxBytes) {
            throw new IllegalArgumentException("%s is %d bytes, over the limit of %d (txqueue.max-payload-size)"
                    .formatted(what, bytes.length, maxBytes));
        }
        return new Encoded(writer.name(), bytes);
    }

    public long maxBytes() {
        return maxBytes;
    }

    public Namesakes namesakes() {
        return namesakes;
    }

    public PayloadCodec writer() {
        return writer;
    }

    public boolean canRead(String codec) {
        return readers.containsKey(codec);
    }

    public @Nullable Object decode(Encoded encoded, Type type) {
        PayloadCodec codec = readers.get(encoded.codec());
        if (codec == null) {
            throw new IllegalStateException("No PayloadCodec bean is named '" + encoded.codec() + "'");
        }
        return codec.decode(encoded.bytes(), type);
    }

    public <T> @Nullable T decodeAs(Encoded encoded, Class<T> type) {
        @SuppressWarnings("unchecked") // Class.cast would refuse a primitive type
        T value = (T) decode(encoded, type);
        return value;
    }
}
