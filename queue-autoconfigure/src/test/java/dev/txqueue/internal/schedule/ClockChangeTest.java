package dev.txqueue.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClockChangeTest {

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
        assertThat(CronSchedule.of("q", cron, "Europe/Berlin").next(after)).isEqualTo(next);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2027-03-27T22:00:00Z", "2027-10-30T22:00:00Z"})
    void aQuarterHourlyJobKeepsItsRhythm(Instant evening) {
        CronSchedule schedule = CronSchedule.of("q", "0 */15 * * * *", "Europe/Berlin");
        for (int quarter = 0; quarter < 32; quarter++) {
            Instant tick = evening.plus(Duration.ofMinutes(15L * quarter));
            assertThat(schedule.next(tick)).isEqualTo(tick.plus(Duration.ofMinutes(15)));
        }
    }
}
