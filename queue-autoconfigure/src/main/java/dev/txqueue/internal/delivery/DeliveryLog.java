package dev.txqueue.internal.delivery;

import dev.txqueue.DeadLetter;
import dev.txqueue.Delivery;
import dev.txqueue.internal.loop.Quota;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.StoredMessage;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** What deliveries put in the application's log. When many of a queue fail, most lines drop to debug level. */
final class DeliveryLog {

    private static final Logger log = LoggerFactory.getLogger(Delivery.class);
    private static final String MDC_QUEUE = "txqueue.queue";
    private static final String MDC_ID = "txqueue.id";
    private static final int WARNINGS_A_MINUTE = 30;

    private final Map<String, Quota> warnings = new ConcurrentHashMap<>();

    /** A batch's id is that of its first message. */
    static void enter(StoredMessage first) {
        MDC.put(MDC_QUEUE, first.queue());
        MDC.put(MDC_ID, Long.toString(first.id()));
    }

    static void leave() {
        MDC.remove(MDC_QUEUE);
        MDC.remove(MDC_ID);
    }

    void outcome(StoredMessage message, DeliveryOutcome outcome, @Nullable Throwable error) {
        if (outcome instanceof DeliveryOutcome.Retry retry) {
            String text = "failed attempt " + (message.attempts() + 1) + ", and is retried in " + retry.delay() / 1000
                    + " ms";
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

    void abandoned(StoredMessage message, Thread thread) {
        Throwable place = new Throwable("Where " + thread.getName() + " is now");
        place.setStackTrace(thread.getStackTrace());
        warn(message, "has timed out, but its listener has not stopped", place);
    }

    private void warn(StoredMessage message, String text, @Nullable Throwable error) {
        Quota quota =
                warnings.computeIfAbsent(message.queue(), queue -> new Quota(WARNINGS_A_MINUTE, Duration.ofMinutes(1)));
        log.atLevel(quota.take() ? Level.WARN : Level.DEBUG)
                .setCause(error)
                .log("Message {} on {} {}", message.id(), message.queue(), text);
    }
}
