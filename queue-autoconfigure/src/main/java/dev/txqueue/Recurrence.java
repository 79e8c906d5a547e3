package dev.txqueue;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** When a {@linkplain Destination#schedule schedule} ticks. It is immutable, and times count to the microsecond. */
public final class Recurrence {

    /** How the ticks are spaced. */
    public enum Kind {
        CRON,
        FIXED_RATE,
        FIXED_DELAY
    }

    private static final Instant MAX_TIME = Instant.parse("9999-12-31T00:00:00Z");

    private record Rhythm(
            Kind kind, String expression, @Nullable ZoneId zone) {}

    private final Rhythm rhythm;
    private final @Nullable CronTimes cron;
    private final Duration interval;
    private final @Nullable Instant start;
    private final @Nullable Instant end;

    private Recurrence(
            Rhythm rhythm,
            @Nullable CronTimes cron,
            Duration interval,
            @Nullable Instant start,
            @Nullable Instant end) {
        Assert.isTrue(start == null || end == null || !end.isBefore(start), "until must not be before from");
        this.rhythm = rhythm;
        this.cron = cron;
        this.interval = interval;
        this.start = start;
        this.end = end;
    }

    /** The same as {@link #cron(String, ZoneId)}, in UTC. */
    public static Recurrence cron(String expression) {
        return cron(expression, ZoneId.of("UTC"));
    }

    /** @param expression Spring's six fields, which start with seconds, a crontab's five, or a macro such as {@code @daily} */
    public static Recurrence cron(String expression, ZoneId zone) {
        String tidy = Limits.key("cron", expression).strip().replaceAll("\\s+", " ");
        Assert.notNull(zone, "zone must not be null");
        return new Recurrence(new Rhythm(Kind.CRON, tidy, zone), new CronTimes(tidy, zone), Duration.ZERO, null, null);
    }

    /** From tick to tick. The first is at once. */
    public static Recurrence fixedRate(Duration period) {
        return every(Kind.FIXED_RATE, Limits.positiveDuration("fixedRate", period));
    }

    /** From the end of one run to the start of the next. The first is at once. */
    public static Recurrence fixedDelay(Duration pause) {
        return every(Kind.FIXED_DELAY, Limits.positiveDuration("fixedDelay", pause));
    }

    /** Has no tick before this time. If it is still to come, a fixed rate or delay has its first tick then. */
    public Recurrence from(Instant time) {
        return new Recurrence(rhythm, cron, interval, checked("from", time), end);
    }

    /** Has no tick after this time. */
    public Recurrence until(Instant time) {
        return new Recurrence(rhythm, cron, interval, start, checked("until", time));
    }

    public Kind kind() {
        return rhythm.kind();
    }

    /** The cron expression, or the period or pause in ISO 8601, such as {@code PT30S}. */
    public String expression() {
        return rhythm.expression();
    }

    /** That of a cron expression. */
    public @Nullable ZoneId zone() {
        return rhythm.zone();
    }

    /** What {@link #from} set. */
    public @Nullable Instant start() {
        return start;
    }

    /** What {@link #until} set. */
    public @Nullable Instant end() {
        return end;
    }

    /** The first tick of a schedule that is made at this time, if it has one. */
    public Optional<Instant> firstTick(Instant now) {
        if (start != null && start.isAfter(now)) {
            return unlessOver(cron == null ? start : cron.next(start.minusNanos(1)));
        }
        return unlessOver(cron == null ? now : cron.next(now));
    }

    /**
     * The tick that follows another, leaving out those that have passed.
     *
     * @param now no earlier than that tick. For a fixed delay, when its run ended
     */
    public Optional<Instant> nextTick(Instant tick, Instant now) {
        return unlessOver(
                switch (kind()) {
                    case CRON -> requireNonNull(cron).next(now);
                    case FIXED_DELAY -> now.plus(interval);
                    case FIXED_RATE -> {
                        long period = TimeUnit.MICROSECONDS.convert(interval);
                        long late = TimeUnit.MICROSECONDS.convert(Duration.between(tick, now));
                        yield tick.plus((late / period + 1) * period, ChronoUnit.MICROS);
                    }
                });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Recurrence that
                && rhythm.equals(that.rhythm)
                && Objects.equals(start, that.start)
                && Objects.equals(end, that.end);
    }

    @Override
    public int hashCode() {
        return Objects.hash(rhythm, start, end);
    }

    @Override
    public String toString() {
        return kind() + " " + expression() + (zone() == null ? "" : " in " + zone())
                + (start == null ? "" : " from " + start) + (end == null ? "" : " until " + end);
    }

    private Optional<Instant> unlessOver(Instant tick) {
        return end != null && tick.isAfter(end) ? Optional.empty() : Optional.of(tick);
    }

    private static Recurrence every(Kind kind, Duration interval) {
        Duration stored = interval.truncatedTo(ChronoUnit.MICROS);
        return new Recurrence(new Rhythm(kind, stored.toString(), null), null, stored, null, null);
    }

    private static Instant checked(String what, Instant time) {
        Assert.notNull(time, () -> what + " must not be null");
        Assert.isTrue(
                !time.isBefore(Instant.EPOCH) && !time.isAfter(MAX_TIME),
                () -> what + " must be in the years 1970 to 9999, but is " + time);
        return time.truncatedTo(ChronoUnit.MICROS);
    }
}
