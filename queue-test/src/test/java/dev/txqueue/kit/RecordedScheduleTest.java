package dev.txqueue.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txqueue.Recurrence;
import dev.txqueue.test.RecordingOutbox;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RecordedScheduleTest {

    private static final Recurrence HOURLY = Recurrence.fixedRate(Duration.ofHours(1));

    private final RecordingOutbox outbox = new RecordingOutbox();

    @Test
    void keepsTheLastDeclarationOfANameUntilItIsRemoved() {
        outbox.queue("reports").schedule("acme", Recurrence.cron("@daily"), "old");
        outbox.queue("reports").header("tenant", "acme").schedule("acme", HOURLY, "new");

        assertThat(outbox.schedules()).singleElement().satisfies(schedule -> {
            assertThat(schedule.recurrence()).isEqualTo(HOURLY);
            assertThat(schedule.message().payload(String.class)).isEqualTo("new");
            assertThat(schedule.message().headers()).containsEntry("tenant", "acme");
        });
        assertThat(outbox.sent()).isEmpty();
        assertThat(outbox.unschedule("other", "acme")).isFalse();
        assertThat(outbox.unschedule("reports", "acme")).isTrue();
        assertThat(outbox.schedules()).isEmpty();
    }
}
