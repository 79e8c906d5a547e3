package dev.txqueue.internal.message;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Limits;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.payload.Encoded;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a schedule's message knows of its tick. It is kept in the message's watcher.
 *
 * @param awaitedBy the id of the schedule if that must hear of the message's end, or else zero
 */
public record Tick(long scheduledAt, long awaitedBy) {

    /** The type name of the ticks of a listener's own schedule. Their payload is the tick's time. */
    public static final String TYPE = Limits.RESERVED_PREFIX + "tick";

    private static final String FEATURE = "schedule:";

    public static @Nullable Tick of(MessageRow message) {
        String watcher = message.watcher();
        if (watcher == null || !watcher.startsWith(FEATURE)) {
            return null;
        }
        String[] parts = watcher.split(":", -1);
        return new Tick(Long.parseLong(parts[1]), Long.parseLong(parts[2]));
    }

    /** Null if the message is no tick. One that was replayed, or sent by version 1, has only its payload to tell. */
    public static @Nullable Instant timeOf(StoredMessage message) {
        Tick tick = of(message);
        if (tick != null) {
            return Micros.toInstant(tick.scheduledAt());
        }
        return TYPE.equals(message.type())
                ? Instant.parse(message.payload().text().replace("\"", ""))
                : null;
    }

    /** The content of a tick of a listener's own schedule. */
    public static Content content(long scheduledAt) {
        byte[] time = ("\"" + Micros.toInstant(scheduledAt) + '"').getBytes(StandardCharsets.UTF_8);
        return new Content(TYPE, null, null, new Encoded(JsonPayloadCodec.NAME, time));
    }

    public String watcher() {
        return FEATURE + scheduledAt + ":" + awaitedBy;
    }
}
