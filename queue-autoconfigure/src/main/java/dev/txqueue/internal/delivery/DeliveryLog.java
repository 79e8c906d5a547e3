package dev.txqueue.internal.delivery;

import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.internal.loop.Quota;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.StoredMessage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** What one queue's deliveries put in the application's log. When many fail, most lines drop to debug level. */
final class DeliveryLog {

    private static final Logger log = LoggerFactory.getLogger(Delivery.class);
    private static final String MDC_QUEUE = "txqueue.queue";
    private static final String MDC_ID = "txqueue.id";
    private static final int WARNINGS_A_MINUTE = 30;
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(1);
    private static final Duration REMINDER = Duration.ofMinutes(5);

    private final Quota warnings = new Quota(WARNINGS_A_MINUTE, Duration.ofMinutes(1));

    /** A batch's id is that of its first message. */
    static void enter(List<LeasedMessage> jobs) {
        StoredMessage first = jobs.get(0).message();
        MDC.put(MDC_QUEUE, first.queue());
        MDC.put(MDC_ID, Long.toString(first.id()));
    }

    static void leave() {
        MDC.remove(MDC_QUEUE);
        MDC.remove(MDC_ID);
    }

    void outcome(StoredMessage message, DeliveryOutcome outcome, @Nullable Throwable error) {
        if (outcome instanceof DeliveryOutcome.Retry retry) {
            String text = "failed attempt %d, and is retried in %d ms"
                    .formatted(message.attempts() + 1, retry.delay() / 1000);
            warn(message, error == null ? text + ": " + retry.failure().summary() : text, error);
        } else if (outcome instanceof DeliveryOutcome.Dead dead) {
            boolean mayQuotePayload = dead.reason() == DeadLetter.Reason.UNDECODABLE;
            warn(message, "is a dead letter (" + dead.reason() + ")", mayQuotePayload ? null : error);
        }
    }

    void unreadable(StoredMessage message, String why) {
        if (message.unknownSince() == 0) {
            warn(message, "waits for a node that can read it. " + why, null);
        }
    }

    void failedAfterCommit(StoredMessage message, Throwable error) {
        warn(message, "is acknowledged, but a callback failed after the commit", error);
    }

    /** Warns, now and then, for as long as a handler that has timed out keeps its thread. */
    void watchOverrun(LeasedMessage job, ScheduledExecutorService timers) {
        watchOverrun(job, timers, TIME_TO_STOP);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the timers
    private void watchOverrun(LeasedMessage job, ScheduledExecutorService timers, Duration wait) {
        Runnable check = () -> {
            Thread thread = job.thread();
            if (thread != null) {
                Throwable place = new Throwable("Where " + thread.getName() + " is now");
                place.setStackTrace(thread.getStackTrace());
                warn(job.message(), "has timed out, but its listener has not stopped, and keeps its slot", place);
                watchOverrun(job, timers, REMINDER);
            }
        };
        timers.schedule(check, wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void warn(StoredMessage message, String text, @Nullable Throwable error) {
        log.atLevel(warnings.take() ? Level.WARN : Level.DEBUG)
                .setCause(error)
                .log("Message {} on {} {}", message.id(), message.queue(), text);
    }
}
