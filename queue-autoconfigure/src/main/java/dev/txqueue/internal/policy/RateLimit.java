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

    public double microsPerPermit() {
        return period.toMillis() * 1000.0 / permits;
    }
}
