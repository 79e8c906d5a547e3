package dev.txqueue;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.Assert;

/**
 * The times of a cron expression. One that runs every hour keeps its rhythm through a clock change. Any other follows
 * the wall clock: a skipped time fires at the change, and a repeated one fires only the first time.
 */
final class CronTimes {

    private static final Set<String> EVERY_HOUR = Set.of("*", "*/1", "0/1", "0-23", "0-23/1");

    /** Spring looks for such a day of February in January, and can then answer with a time that has passed. */
    private static final Pattern BEFORE_THE_FIRST = Pattern.compile("L-0*(2[89]|[3-9]\\d)");

    private final List<CronExpression> alternatives;
    private final ZoneId zone;
    private final boolean everyHour;

    /** @param expression with single spaces between its fields */
    CronTimes(String expression, ZoneId zone) {
        String[] fields = expression.split(" ", -1);
        boolean macro = expression.startsWith("@");
        Assert.isTrue(
                macro || fields.length == 5 || fields.length == 6,
                () -> "cron '" + expression + "' must consist of 5 fields, or of 6 fields starting with seconds");
        Assert.isTrue(
                !BEFORE_THE_FIRST.matcher(expression).find(),
                () -> "cron '" + expression + "' may count back 27 days at most from a month's last");
        this.alternatives = (fields.length == 5 ? fromCrontab(fields) : List.of(expression))
                .stream()
                        .map(CronExpression::parse)
                        .filter(cron -> cron.next(LocalDateTime.of(2000, 1, 1, 0, 0)) != null)
                        .toList();
        Assert.notEmpty(alternatives, () -> "cron '" + expression + "' never fires");
        this.zone = zone;
        this.everyHour =
                macro ? expression.equalsIgnoreCase("@hourly") : EVERY_HOUR.contains(fields[fields.length - 4]);
    }

    /** The first tick after this time. */
    Instant next(Instant after) {
        return everyHour ? nextByRhythm(after, zone.getRules().getOffset(after), after) : nextByWallClock(after);
    }

    /** Unlike Spring, a crontab fires when either of two day fields matches, and counts weekdays from Sunday. */
    private static List<String> fromCrontab(String[] fields) {
        String withDays = "0 %s %s %s %s %s";
        String weekdays = fields[4].replace("*/", "0-6/");
        boolean either = Stream.of(fields[2], fields[4]).noneMatch(day -> day.startsWith("*") || day.equals("?"));
        return either
                ? List.of(
                        withDays.formatted(fields[0], fields[1], fields[2], fields[3], "*"),
                        withDays.formatted(fields[0], fields[1], "*", fields[3], weekdays))
                : List.of(withDays.formatted(fields[0], fields[1], fields[2], fields[3], weekdays));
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
        return alternatives.stream()
                .map(cron -> requireNonNull(cron.next(after)))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }
}
