package dev.txqueue.internal.payload;

import java.nio.charset.StandardCharsets;

/** Bytes, and the name of the codec that wrote them. */
@SuppressWarnings("ArrayRecordComponent")
public record Encoded(String codec, byte[] bytes) {

    /** The bytes as they are, read as UTF-8. */
    public String text() {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
