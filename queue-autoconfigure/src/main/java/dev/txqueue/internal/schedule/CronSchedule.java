package dev.txqueue.internal.schedule;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Limits;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Set;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.Assert;

/**
 * When a queue gets a tick. An expression that runs every hour keeps its rhythm through a clock change. Any other
 * follows the wall clock: a skipped time fires at the change, and a repeated one fires only the first time.
 */
public final class CronSchedule {

    /** The type name of a tick. Its payload is the time for which it was scheduled. */
    public static final String TICK_TYPE = Limits.RESERVED_PREFIX + "tick";

    private static final Set<String> EVERY_HOUR = Set.of("*", "*/1", "0/1", "0-23", "0-23/1");

    private final String queue;
    private final String expression;
    private final CronExpression cron;
    private final ZoneId zone;
    private final boolean everyHour;

    private CronSchedule(String queue, String expression, ZoneId zone) {
        this.queue = queue;
        this.expression = expression;
        this.cron = CronExpression.parse(expression);
        this.zone = zone;
        this.everyHour = expression.startsWith("@")
                ? expression.equalsIgnoreCase("@hourly")
                : EVERY_HOUR.contains(expression.split(" ", -1)[2]);
        Assert.isTrue(cron.next(LocalDateTime.of(2000, 1, 1, 0, 0)) != null, "cron '" + expression + "' never fires");
    }

    /**
     * Reads a cron expression and its time zone.
     *
     * @param zone empty for UTC
     */
    public static CronSchedule of(String queue, String expression, String zone) {
        try {
            return new CronSchedule(
                    queue,
                    expression.strip().replaceAll("\\s+", " "),
                    ZoneId.of(zone.isBlank() ? "UTC" : zone.strip()));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("zone '" + zone + "' is not a time zone such as Europe/Berlin", e);
        }
    }

    public String queue() {
        return queue;
    }

    public String expression() {
        return expression;
    }

    public String zone() {
        return zone.getId();
    }

    /** The first tick after this time. */
    public Instant next(Instant after) {
        return everyHour ? nextByRhythm(after, zone.getRules().getOffset(after), after) : nextByWallClock(after);
    }

    private Instant nextByRhythm(Instant after, ZoneOffset offset, Instant offsetSince) {
        Instant next = nextLocal(LocalDateTime.ofInstant(after, offset)).toInstant(offset);
        ZoneOffsetTransition change = zone.getRules().nextTransition(offsetSince);
        return change == null || next.isBefore(change.getInstant())
                ? next
                : nextByRhythm(change.getInstant().minusNanos(1), change.getOffsetAfter(), change.getInstant());
    }

    private Instant nextByWallClock(Instant after) {
        LocalDateTime local = LocalDateTime.ofInstant(after, zone);
        while (true) {
            local = nextLocal(local);
            ZoneOffsetTransition change = zone.getRules().getTransition(local);
            Instant next = change != null && change.isGap()
                    ? change.getInstant()
                    : local.atZone(zone).toInstant();
            if (next.isAfter(after)) {
                return next;
            }
        }
    }

    private LocalDateTime nextLocal(LocalDateTime after) {
        return requireNonNull(cron.next(after));
    }
}
