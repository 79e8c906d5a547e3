package dev.txqueue.internal.delivery;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.DeadLetterException;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.RetryLaterException;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules that turn a message's record, and what happened to it here, into an outcome. */
public final class OutcomeRules {

    public static final DeliveryOutcome RELEASE = new DeliveryOutcome.Release();

    private static final int MAX_CRASHES = 5;
    private static final long UNKNOWN_FOR_AT_MOST = Micros.of(Duration.ofDays(1));
    private static final long MIN_UNKNOWN_WAIT = Micros.of(Duration.ofMillis(500));
    private static final long MAX_UNKNOWN_WAIT = Micros.of(Duration.ofMinutes(1));
    private static final int CAUSES_SEARCHED = 10;

    private OutcomeRules() {}

    /** Why the message must not start, or null if it may. */
    public static @Nullable DeliveryOutcome beforeStart(StoredMessage message, QueuePolicy policy, long now) {
        if (message.cancelled()) {
            return new DeliveryOutcome.Cancel();
        }
        if (message.atMostOnce() && message.started()) {
            Failure failure = Failure.of("An at-most-once delivery started, and its outcome is unknown");
            return bury(Reason.OUTCOME_UNKNOWN, failure, false, policy);
        }
        if (message.crashes() >= MAX_CRASHES) {
            Failure failure = Failure.of("Its lease ran out " + message.crashes() + " times: it may crash its node");
            return bury(Reason.CRASHED, failure, false, policy);
        }
        return message.expiresAt() != 0 && message.expiresAt() <= now ? new DeliveryOutcome.Expire() : null;
    }

    /** A newer node may be able to read it. Waits are random, so that the same node does not always ask first. */
    static DeliveryOutcome unreadable(StoredMessage message, QueuePolicy policy, String why, long now) {
        long waited = message.unknownSince() == 0 ? 0 : now - message.unknownSince();
        if (waited >= UNKNOWN_FOR_AT_MOST) {
            return bury(Reason.UNKNOWN_TYPE, Failure.of(why), false, policy);
        }
        long wait = Math.max(MIN_UNKNOWN_WAIT, Math.min(waited / 20, MAX_UNKNOWN_WAIT));
        return new DeliveryOutcome.Defer(wait + ThreadLocalRandom.current().nextLong(wait), true);
    }

    public static DeliveryOutcome.Ack ack(
            StoredMessage message, QueuePolicy policy, @Nullable Encoded reply, boolean wroteJournal) {
        boolean journaled = wroteJournal || message.isRedelivered() || message.atMostOnce();
        return new DeliveryOutcome.Ack(reply, Micros.of(policy.historyRetention()), journaled);
    }

    static DeliveryOutcome stopped(DeliveryStoppedException.Reason reason) {
        return reason == DeliveryStoppedException.Reason.CANCELLED ? new DeliveryOutcome.Cancel() : RELEASE;
    }

    static DeliveryOutcome threw(StoredMessage message, QueuePolicy policy, Throwable error, long now) {
        if (error instanceof UndecodableException) {
            return bury(Reason.UNDECODABLE, Failure.of(error), true, policy);
        }
        Throwable instruction = instructionIn(error);
        if (instruction instanceof DeadLetterException) {
            return bury(Reason.REJECTED, Failure.of(instruction), true, policy);
        }
        if (instruction instanceof RetryLaterException later && !message.atMostOnce()) {
            return new DeliveryOutcome.Defer(Micros.of(later.delay()), false);
        }
        return failed(message, policy, Failure.of(error), now);
    }

    public static DeliveryOutcome failed(StoredMessage message, QueuePolicy policy, Failure failure, long now) {
        Duration failingFor = Micros.toDuration(message.failingSince() == 0 ? 0 : now - message.failingSince());
        return policy.retry()
                .delayAfter(message.attempts() + 1, failingFor)
                .filter(delay -> !message.atMostOnce())
                .<DeliveryOutcome>map(delay -> new DeliveryOutcome.Retry(Micros.of(delay), failure))
                .orElseGet(() -> bury(Reason.RETRIES_EXHAUSTED, failure, true, policy));
    }

    /** Nobody knows which message hung a batch, so none of them dies of it. They run alone from then on. */
    static DeliveryOutcome timedOut(StoredMessage message, QueuePolicy policy, boolean inBatch, long now) {
        Failure failure = Failure.of("The delivery ran past its timeout of " + policy.timeout());
        return inBatch
                ? new DeliveryOutcome.Retry(Micros.of(policy.retry().initialDelay()), failure)
                : failed(message, policy, failure, now);
    }

    /** The exception by which the listener said what it wants, even if a framework has wrapped it. */
    static @Nullable Throwable instructionIn(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(CAUSES_SEARCHED)
                .filter(cause -> cause instanceof DeadLetterException || cause instanceof RetryLaterException)
                .findFirst()
                .orElse(null);
    }

    public static Outcome outcome(DeliveryOutcome outcome, Settler.Result result) {
        if (result == Settler.Result.FENCED) {
            return Outcome.LEASE_LOST;
        } else if (result == Settler.Result.CANCELLED) {
            return Outcome.CANCELLED;
        } else if (result == Settler.Result.EXPIRED) {
            return Outcome.EXPIRED;
        } else if (outcome instanceof DeliveryOutcome.Ack) {
            return Outcome.ACKED;
        } else if (outcome instanceof DeliveryOutcome.Retry) {
            return Outcome.RETRIED;
        } else if (outcome instanceof DeliveryOutcome.Defer) {
            return Outcome.DEFERRED;
        }
        return outcome instanceof DeliveryOutcome.Dead ? Outcome.DEAD : Outcome.RELEASED;
    }

    private static DeliveryOutcome bury(Reason reason, Failure failure, boolean failedAttempt, QueuePolicy policy) {
        return new DeliveryOutcome.Dead(reason, failure, failedAttempt, policy.deadLetterHoldsKey());
    }
}
