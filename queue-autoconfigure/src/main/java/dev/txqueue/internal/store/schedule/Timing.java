package dev.txqueue.internal.store.schedule;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Recurrence;
import dev.txqueue.internal.jdbc.Micros;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** A {@link Recurrence} as it is stored. One that this node cannot read, for a time zone that it lacks, can still be listed. */
public record Timing(
        Recurrence.Kind kind,
        String expression,
        @Nullable String zone,
        @Nullable Long from,
        @Nullable Long until) {

    /** The time of a tick that will not come. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final ConcurrentLruCache<Timing, Recurrence> PARSED = new ConcurrentLruCache<>(256, Timing::parse);

    public static Timing of(Recurrence recurrence) {
        ZoneId zone = recurrence.zone();
        Instant start = recurrence.start();
        Instant end = recurrence.end();
        return new Timing(
                recurrence.kind(),
                recurrence.expression(),
                zone == null ? null : zone.getId(),
                start == null ? null : Micros.of(start),
                end == null ? null : Micros.of(end));
    }

    public boolean isFixedDelay() {
        return kind == Recurrence.Kind.FIXED_DELAY;
    }

    public boolean isReadable() {
        try {
            PARSED.get(this);
            return true;
        } catch (IllegalArgumentException | DateTimeException e) {
            return false;
        }
    }

    /** See {@link Recurrence#firstTick}. */
    public long first(long now) {
        return PARSED.get(this).firstTick(Micros.toInstant(now)).map(Micros::of).orElse(NEVER);
    }

    /** See {@link Recurrence#nextTick}. */
    public long next(long tick, long now) {
        return PARSED.get(this)
                .nextTick(Micros.toInstant(tick), Micros.toInstant(now))
                .map(Micros::of)
                .orElse(NEVER);
    }

    private Recurrence parse() {
        Recurrence endless = switch (kind) {
            case CRON -> Recurrence.cron(expression, ZoneId.of(requireNonNull(zone)));
            case FIXED_RATE -> Recurrence.fixedRate(Duration.parse(expression));
            case FIXED_DELAY -> Recurrence.fixedDelay(Duration.parse(expression));
        };
        Recurrence started = from == null ? endless : endless.from(Micros.toInstant(from));
        return until == null ? started : started.until(Micros.toInstant(until));
    }
}
