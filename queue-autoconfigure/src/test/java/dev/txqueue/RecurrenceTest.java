package dev.txqueue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecurrenceTest {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Instant SATURDAY = Instant.parse("2027-01-02T12:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);

    @ParameterizedTest
    @CsvSource({
        "30 8 * * *, 2027-01-03T08:30:00Z",
        "0 8 * * MON, 2027-01-04T08:00:00Z",
        "0 8 * * 0, 2027-01-03T08:00:00Z",
        "0 8 * * */3, 2027-01-03T08:00:00Z",
        "0 8 15 * MON, 2027-01-04T08:00:00Z",
        "0 8 3 * MON, 2027-01-03T08:00:00Z",
        "0 0 8 15 * MON, 2027-02-15T08:00:00Z",
        "@daily, 2027-01-03T00:00:00Z"
    })
    void fiveFieldsMeanWhatTheyDoInACrontab(String cron, Instant next) {
        assertThat(Recurrence.cron(cron).firstTick(SATURDAY)).contains(next);
    }

    @Test
    void aFixedRateKeepsItsBeatAndAFixedDelayCountsFromTheEnd() {
        Instant late = SATURDAY.plus(Duration.ofMinutes(150));
        assertThat(Recurrence.fixedRate(HOUR).nextTick(SATURDAY, late)).contains(SATURDAY.plus(Duration.ofHours(3)));
        assertThat(Recurrence.fixedDelay(HOUR).nextTick(SATURDAY, late)).contains(late.plus(HOUR));
    }

    @Test
    void fromAndUntilIncludeTheirOwnTimes() {
        Instant later = SATURDAY.plus(Duration.ofDays(1));
        for (Recurrence hourly :
                List.of(Recurrence.cron("@hourly"), Recurrence.fixedRate(HOUR), Recurrence.fixedDelay(HOUR))) {
            Recurrence bounded = hourly.from(later).until(later.plus(HOUR));
            assertThat(bounded.firstTick(SATURDAY)).contains(later);
            assertThat(bounded.nextTick(later, later)).contains(later.plus(HOUR));
            assertThat(bounded.nextTick(later.plus(HOUR), later.plus(HOUR))).isEmpty();
        }
    }

    @Test
    void badValuesAreRefusedByName() {
        Map.<String, ThrowingCallable>of(
                        "5 fields", () -> Recurrence.cron("* * *"),
                        "never fires", () -> Recurrence.cron("0 0 30 2 *"),
                        "27 days", () -> Recurrence.cron("0 0 0 L-28 * *"),
                        "61", () -> Recurrence.cron("61 * * * *"),
                        "fixedRate", () -> Recurrence.fixedRate(Duration.ZERO),
                        "fixedDelay", () -> Recurrence.fixedDelay(HOUR.negated()),
                        "until must not be before from",
                                () -> Recurrence.fixedRate(HOUR).until(SATURDAY).from(SATURDAY.plus(HOUR)),
                        "years 1970 to 9999", () -> Recurrence.fixedRate(HOUR).until(Instant.MAX))
                .forEach((cause, call) ->
                        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause));
    }

    // Berlin's clocks change at 01:00 UTC on 28 March and 31 October 2027.
    @ParameterizedTest
    @CsvSource({
        "0 30 2 * * *, 2027-03-27T01:30:00Z, 2027-03-28T01:00:00Z",
        "0 30 2 * * *, 2027-03-28T01:00:00Z, 2027-03-29T00:30:00Z",
        "0 30 2 * * *, 2027-10-30T00:30:00Z, 2027-10-31T00:30:00Z",
        "0 30 2 * * *, 2027-10-31T00:30:00Z, 2027-11-01T01:30:00Z",
        "0 30 2 * * *, 2027-10-31T01:10:00Z, 2027-11-01T01:30:00Z",
        "0 30 * * * *, 2027-03-28T00:30:00Z, 2027-03-28T01:30:00Z",
        "0 30 * * * *, 2027-10-31T00:30:00Z, 2027-10-31T01:30:00Z"
    })
    void noTickIsLostOrRepeated(String cron, Instant after, Instant next) {
        assertThat(Recurrence.cron(cron, BERLIN).firstTick(after)).contains(next);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2027-03-27T22:00:00Z", "2027-10-30T22:00:00Z"})
    void aQuarterHourlyJobKeepsItsRhythm(Instant evening) {
        Recurrence schedule = Recurrence.cron("*/15 * * * *", BERLIN);
        for (int quarter = 0; quarter < 32; quarter++) {
            Instant tick = evening.plus(Duration.ofMinutes(15L * quarter));
            assertThat(schedule.nextTick(tick, tick)).contains(tick.plus(Duration.ofMinutes(15)));
        }
    }
}
