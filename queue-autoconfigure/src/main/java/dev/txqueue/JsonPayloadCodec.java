package dev.txqueue;

import dev.txqueue.internal.json.RoundTrip;
import dev.txqueue.internal.json.StorageMapper;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * The default codec, which a custom one can wrap. A {@code byte[]} is stored and returned as it is. A {@code String}
 * parameter gets the string that was sent, or the JSON text of anything else. It refuses to write a value that
 * would not come back as it is.
 */
public final class JsonPayloadCodec implements PayloadCodec {

    public static final String NAME = "json";

    private final JsonMapper mapper;
    private final RoundTrip roundTrip;
    private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

    /** Uses the mapper's modules and settings without changing it. */
    public JsonPayloadCodec(JsonMapper mapper) {
        this.mapper = StorageMapper.from(mapper);
        this.roundTrip = new RoundTrip(this.mapper);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public byte[] encode(Object payload) {
        if (payload instanceof byte[] bytes) {
            return bytes;
        }
        try {
            byte[] json = readable(mapper.writeValueAsBytes(payload));
            roundTrip.check(payload, json);
            return json;
        } catch (JacksonException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        if (type == byte[].class) {
            return bytes;
        }
        if (type == String.class && (bytes.length == 0 || bytes[0] != '"')) {
            return new String(bytes, StandardCharsets.UTF_8);
        }
        return readers.computeIfAbsent(type, wanted -> mapper.readerFor(mapper.constructType(wanted)))
                .readValue(bytes);
    }

    /** Jackson writes what it will not read: a very long key or number, or a key with half of a surrogate pair. */
    private byte[] readable(byte[] json) {
        if (json.length > StreamReadConstraints.DEFAULT_MAX_NUM_LEN || hasEscape(json)) {
            try (JsonParser parser = mapper.createParser(json)) {
                parser.nextToken();
                parser.skipChildren();
            }
        }
        return json;
    }

    private static boolean hasEscape(byte[] json) {
        for (byte each : json) {
            if (each == '\\') {
                return true;
            }
        }
        return false;
    }
}
