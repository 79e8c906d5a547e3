package dev.txqueue.internal.broker;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record as it came from a broker.
 *
 * @param id what identifies it where the id header does not
 * @param type its type name where the type header has none
 * @param body null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent")
public record IncomingRecord(
        String id, @Nullable String type, @Nullable String key, Map<String, String> headers, byte @Nullable [] body) {

    /** UTF-8 as it is, and any other bytes in Base64, so that no two values become one. */
    public static String text(byte[] bytes) {
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException binary) {
            return "base64:" + Base64.getEncoder().encodeToString(bytes);
        }
    }
}
