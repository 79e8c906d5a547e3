package dev.txqueue.internal.inbox;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Limits;
import dev.txqueue.PayloadCodec;
import dev.txqueue.internal.broker.BrokerHeaders;
import dev.txqueue.internal.broker.IncomingRecord;
import dev.txqueue.internal.broker.UntypedJson;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.payload.Headers;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Turns any record at all into a message of one queue. What is wrong with it shows when it is delivered. */
final class RecordDecoder {

    private static final byte[] JSON_NULL = "null".getBytes(StandardCharsets.UTF_8);

    /** A message that is ready to be inserted. */
    record Decoded(
            String queue,
            SendOptions options,
            Content content,
            @Nullable Instant expiresAt) {

        /** @param now the database's time */
        NewMessage at(long now) {
            Duration left = expiresAt == null ? null : Duration.between(Micros.toInstant(now), expiresAt);
            if (left == null || left.compareTo(Limits.LONGEST_DURATION) > 0) {
                return NewMessage.toQueue(queue, options, content);
            }
            // A ttl counts from the due time, which is in the past for a record that has expired on its way.
            Duration shortest = Duration.ofMillis(1);
            return NewMessage.toQueue(
                    queue,
                    left.compareTo(shortest) < 0 ? options.at(Instant.EPOCH).ttl(shortest) : options.ttl(left),
                    content);
        }
    }

    private final InboxSettings settings;
    private final PayloadCodec codec;

    private final long maxBytes;

    RecordDecoder(InboxSettings settings, Codecs codecs) {
        this.settings = settings;
        this.codec = codecs.writer();

        this.maxBytes = codecs.maxBytes();
    }

    Decoded decode(IncomingRecord record) {
        Map<String, String> headers = new LinkedHashMap<>(record.headers());
        String id = record.id(settings.idHeader());
        String type = textOr(headers.get(settings.typeHeader()), record.type());
        Encoded payload = encode(Objects.requireNonNullElse(record.body(), JSON_NULL));
        long size = Math.max(
                payload.bytes().length,
                headers.values().stream().mapToLong(String::length).sum());
        headers.compute(BrokerHeaders.OVERSIZE, (name, claimed) -> size > maxBytes ? Long.toString(size) : null);
        headers.compute(BrokerHeaders.TOMBSTONE, (name, claimed) -> record.body() == null ? "true" : null);
        SendOptions options = SendOptions.NONE.dedupKey(fitting(id, Limits::key));
        options = record.key() == null ? options : options.orderingKey(fitting(record.key(), Limits::key));
        options = "true".equals(headers.get(BrokerHeaders.AT_MOST_ONCE)) ? options.atMostOnce() : options;
        Content content =
                new Content(type == null ? null : fitting(type, Limits::name), null, Headers.write(headers), payload);
        return new Decoded(settings.queue(), options, content, instant(headers.get(BrokerHeaders.EXPIRES_AT)));
    }

    private Encoded encode(byte[] body) {
        if (!settings.useCodec() || codec instanceof JsonPayloadCodec) {
            return new Encoded(JsonPayloadCodec.NAME, body);
        }
        try {
            return new Encoded(codec.name(), codec.encode(treeOrBytes(body)));
        } catch (RuntimeException e) {
            // Storing it as it came could undo encryption, and the codec's own words may quote the payload.
            throw new IllegalStateException(
                    "The PayloadCodec '%s' threw %s. If it takes no JsonNode or byte[], set use-codec to false"
                            .formatted(codec.name(), e.getClass().getName()));
        }
    }

    private static Object treeOrBytes(byte[] body) {
        try {
            JsonNode tree = UntypedJson.MAPPER.readTree(body);
            return tree.isMissingNode() ? body : tree;
        } catch (JacksonException | NumberFormatException notJson) {
            return body;
        }
    }

    private static @Nullable String textOr(@Nullable String text, @Nullable String other) {
        return StringUtils.hasLength(text) ? text : StringUtils.hasLength(other) ? other : null;
    }

    /** The text if it is within the limit, or else its digest, which is equal for equal texts. */
    private static String fitting(String text, BinaryOperator<String> limit) {
        try {
            return limit.apply("It", text);
        } catch (IllegalArgumentException unfit) {
            try {
                byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
                return "sha256:" + HexFormat.of().formatHex(digest);
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static @Nullable Instant instant(@Nullable String text) {
        try {
            return text == null ? null : Instant.parse(text);
        } catch (DateTimeException notATime) {
            return null;
        }
    }
}
