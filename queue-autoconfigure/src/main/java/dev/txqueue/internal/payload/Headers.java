package dev.txqueue.internal.payload;

import dev.txqueue.Limits;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Headers as they are stored: a JSON object, spelt as PostgreSQL's {@code to_json} spells it, or null for none. */
public final class Headers {

    private static final JsonMapper JSON =
            JsonMapper.builder().disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE).build();
    private static final ObjectReader READER = JSON.readerFor(new TypeReference<LinkedHashMap<String, String>>() {});

    private Headers() {}

    /** A read-only copy with one header set. It checks the header and the total size. */
    public static Map<String, String> with(Map<String, String> headers, String name, String value) {
        Map<String, String> copy = new LinkedHashMap<>(headers);
        copy.put(Limits.name("A header's name", name), Limits.text("The header '" + name + "'", value));
        long bytes = copy.entrySet().stream()
                .mapToLong(header -> size(header.getKey()) + size(header.getValue()))
                .sum();
        if (bytes > Limits.HEADER_BYTES) {
            throw new IllegalArgumentException("With '%s', the headers are %d bytes, over the limit of %d"
                    .formatted(name, bytes, Limits.HEADER_BYTES));
        }
        return Collections.unmodifiableMap(copy);
    }

    public static @Nullable String write(Map<String, String> headers) {
        return headers.isEmpty() ? null : JSON.writeValueAsString(headers);
    }

    public static Map<String, String> read(@Nullable String stored) {
        return stored == null ? Map.of() : Collections.unmodifiableMap(READER.<Map<String, String>>readValue(stored));
    }

    private static long size(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
