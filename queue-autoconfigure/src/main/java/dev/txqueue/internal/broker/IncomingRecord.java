package dev.txqueue.internal.broker;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * A record as it came from a broker.
 *
 * @param position what identifies it if it has no id
 * @param destination where its sender sent it
 * @param messageId its id where the id header has none
 * @param type its type name where the type header has none
 * @param body null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent")
public record IncomingRecord(
        String position,
        String destination,
        @Nullable String messageId,
        @Nullable String type,
        @Nullable String key,
        Map<String, String> headers,
        byte @Nullable [] body) {

    /** @param header the one that holds the id, or null for the relay's, which counts only where the relay put it */
    public String id(@Nullable String header) {
        String relayed = headers.get(BrokerHeaders.ID);
        String scope = headers.get(BrokerHeaders.ID_SCOPE);
        boolean copied = scope != null && !scope.equals(BrokerHeaders.idScope(destination, body));
        String named = header != null ? headers.get(header) : copied ? null : relayed;
        if (StringUtils.hasLength(named)) {
            return named;
        }
        return StringUtils.hasLength(messageId) && !(copied && messageId.equals(relayed)) ? messageId : position;
    }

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
