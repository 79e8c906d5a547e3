package dev.txqueue.internal.relay;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.RetryLaterException;
import dev.txqueue.internal.broker.BrokerHeaders;
import dev.txqueue.internal.broker.OutgoingRecord;
import dev.txqueue.internal.broker.UntypedJson;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Turns stored messages into records. */
final class RecordEncoder {

    private final Codecs codecs;
    private final String origin;

    RecordEncoder(Codecs codecs, long origin) {
        this.codecs = codecs;
        this.origin = Long.toString(origin, Character.MAX_RADIX);
    }

    OutgoingRecord encode(StoredMessage message) {
        // The time tells messages apart where a database was restored from a backup, or cloned, and uses ids again.
        String id = origin + "-" + Long.toString(message.enqueuedAt(), Character.MAX_RADIX) + "-" + message.id();
        Map<String, String> headers = new LinkedHashMap<>(Headers.read(message.headers()));
        headers.keySet().removeIf(name -> name.startsWith(BrokerHeaders.PREFIX));
        headers.put(BrokerHeaders.ID, id);
        if (message.type() != null) {
            headers.put(BrokerHeaders.TYPE, message.type());
        }
        if (message.expiresAt() != 0) {
            headers.put(
                    BrokerHeaders.EXPIRES_AT,
                    Micros.toInstant(message.expiresAt()).toString());
        }
        if (message.atMostOnce()) {
            headers.put(BrokerHeaders.AT_MOST_ONCE, "true");
        }
        byte[] body = body(message);
        boolean isJson = message.type() != null || UntypedJson.isValid(body);
        return new OutgoingRecord(id, message.type(), message.orderingKey(), headers, body, isJson);
    }

    private byte[] body(StoredMessage message) {
        Encoded payload = message.payload();
        try {
            if (payload.codec().equals(JsonPayloadCodec.NAME) && codecs.writer() instanceof JsonPayloadCodec) {
                return payload.bytes();
            }
            // A codec that wraps JSON gives back the very text, whose numbers a tree might round.
            byte[] plain = plainBytes(payload);
            if (plain != null && UntypedJson.isValid(plain)) {
                return plain;
            }
            try {
                return UntypedJson.MAPPER.writeValueAsBytes(codecs.decode(payload, JsonNode.class));
            } catch (JacksonException notJson) {
                if (plain == null || message.type() != null) {
                    throw notJson;
                }
                return plain;
            }
        } catch (RetryLaterException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new UndecodableException(
                    "The codec '%s' cannot give the payload as JSON: %s".formatted(payload.codec(), e.getMessage()), e);
        }
    }

    private byte @Nullable [] plainBytes(Encoded payload) {
        try {
            return codecs.decode(payload, byte[].class) instanceof byte[] bytes ? bytes : null;
        } catch (RetryLaterException e) {
            throw e;
        } catch (RuntimeException givesOnlyObjects) {
            return null;
        }
    }
}
