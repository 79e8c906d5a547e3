package dev.txqueue.docs;

import dev.txqueue.Outbox;
import dev.txqueue.Recurrence;
import java.time.ZoneId;

/** Quoted by docs/scheduling.md. */
class ScheduleExamples {

    record Report(String tenant) {}

    static boolean weekly(Outbox outbox, ZoneId zone) {
        outbox.queue("reports")
                .header("tenant", "acme")
                .schedule("weekly-acme", Recurrence.cron("0 8 * * MON", zone), new Report("acme"));

        boolean existed = outbox.unschedule("reports", "weekly-acme");
        return existed;
    }
}
