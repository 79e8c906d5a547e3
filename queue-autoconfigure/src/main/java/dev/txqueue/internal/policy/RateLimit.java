package dev.txqueue.internal.policy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** At most this many deliveries per period, spread evenly. */
public record RateLimit(long permits, Duration period) {

    private static final long MAX_BURST_MICROS = 20_000;

    private static final Pattern FORM = Pattern.compile("(\\d{1,9})\\s*/\\s*(\\d{0,6})\\s*([a-z]+)");

    /** Reads forms such as {@code 100/s}, {@code 5/10m} and {@code 1000 / hour}. */
    public static Optional<RateLimit> parse(String text) {
        Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        ChronoUnit unit = parts.matches() ? unit(parts.group(3)) : null;
        if (unit != null) {
            long permits = Long.parseLong(parts.group(1));
            long units = parts.group(2).isEmpty() ? 1 : Long.parseLong(parts.group(2));
            if (permits > 0 && units > 0) {
                return Optional.of(new RateLimit(permits, Duration.of(units, unit)));
            }
        }
        return Optional.empty();
    }

    private static @Nullable ChronoUnit unit(String name) {
        return switch (name) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s", "sec", "second", "seconds" -> ChronoUnit.SECONDS;
            case "m", "min", "minute", "minutes" -> ChronoUnit.MINUTES;
            case "h", "hr", "hour", "hours" -> ChronoUnit.HOURS;
            case "d", "day", "days" -> ChronoUnit.DAYS;
            default -> null;
        };
    }

    /** How far leasing may run ahead, so that a fast rate need not be leased a message at a time. */
    public long burstMicros() {
        return Math.min(MAX_BURST_MICROS, period.toMillis() * 1000 / 50);
    }

    /** How long after its lease a message may start, with the rate still holding. */
    public long lateStartMicros() {
        return burstMicros() / 2;
    }

    /** The permits are spread over more than the period, which leaves room in any period for a burst and for late starts. */
    public double microsPerPermit() {
        return (period.toMillis() * 1000.0 + burstMicros() + lateStartMicros()) / permits;
    }

    /** How many permits can be had now, given the time up to which they have been spent. */
    public long available(long spent, long now) {
        return Math.max(0, (long) Math.floor((now + burstMicros() - Math.max(spent, now)) / microsPerPermit()) + 1);
    }

    /** How long it takes to earn this many permits. */
    public long cost(int messages) {
        return (long) Math.ceil(messages * microsPerPermit());
    }
}
