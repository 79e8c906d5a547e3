package dev.txqueue.internal.broker;

import dev.txqueue.internal.loop.Loop;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spaces out the tries at something that keeps failing, and reports it at most once a minute. */
public final class Outage {

    private static final Logger log = LoggerFactory.getLogger(Outage.class);
    private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_WAIT = TimeUnit.SECONDS.toNanos(10);
    private static final long REMINDER = TimeUnit.MINUTES.toNanos(1);

    private final String subject;
    private long wait;
    private long nextTry = System.nanoTime();
    private long nextReport = System.nanoTime();
    private boolean reported;
    private @Nullable String cause;

    public Outage(String subject) {
        this.subject = subject;
    }

    public synchronized void failed(Throwable error) {
        long now = System.nanoTime();
        wait = Math.max(FIRST_WAIT, Math.min(wait * 2, MAX_WAIT));
        nextTry = now + wait;
        cause = Loop.headline(error);
        if (now - nextReport >= 0) {
            nextReport = now + REMINDER;
            reported = true;
            log.warn("TxQueue's {} is held up and will keep trying: {}", subject, cause);
        }
        log.debug("The failure of TxQueue's {}", subject, error);
    }

    public synchronized void succeeded() {
        wait = 0;
        cause = null;
        if (reported) {
            reported = false;
            log.info("TxQueue's {} works again", subject);
        }
    }

    /** The last failure, unless a success has followed it. */
    public synchronized Optional<String> cause() {
        return Optional.ofNullable(cause);
    }

    public synchronized long nanosUntilNextTry() {
        return Math.max(0, nextTry - System.nanoTime());
    }
}
