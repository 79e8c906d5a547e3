package dev.txqueue.internal.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.txqueue.DeadLetter.Reason;
import dev.txqueue.DeadLetterException;
import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.RetryAfterException;
import dev.txqueue.RetryLaterException;
import dev.txqueue.internal.handler.UndecodableException;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.DeliveryOutcome.Defer.Cause;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicy;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules that turn a message's record, and what happened to it here, into an outcome. */
public final class OutcomeRules {

    /** For a message that this node cannot start just now, through no fault of the message's. */
    public static final DeliveryOutcome NOT_NOW =
            new DeliveryOutcome.Defer(Micros.of(Duration.ofSeconds(1)), Cause.NODE);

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
            return dead(Reason.OUTCOME_UNKNOWN, failure, false, policy);
        }
        if (message.crashes() >= MAX_CRASHES) {
            Failure failure = Failure.of("Its lease ran out " + message.crashes() + " times: it may crash its node");
            return dead(Reason.CRASHED, failure, false, policy);
        }
        return message.expiresAt() != 0 && message.expiresAt() <= now ? new DeliveryOutcome.Expire() : null;
    }

    /** A newer node may be able to read it. Waits are random, so that the same node does not always ask first. */
    static DeliveryOutcome unreadable(StoredMessage message, QueuePolicy policy, String why, long now) {
        long waited = message.unknownSince() == 0 ? 0 : now - message.unknownSince();
        if (waited >= UNKNOWN_FOR_AT_MOST) {
            return dead(Reason.UNKNOWN_TYPE, Failure.of(why), false, policy);
        }
        long wait = Math.max(MIN_UNKNOWN_WAIT, Math.min(waited / 20, MAX_UNKNOWN_WAIT));
        return new DeliveryOutcome.Defer(wait + ThreadLocalRandom.current().nextLong(wait), Cause.UNREADABLE);
    }

    public static DeliveryOutcome.Ack ack(
            StoredMessage message, QueuePolicy policy, @Nullable Encoded reply, boolean wroteJournal) {
        boolean journaled = wroteJournal || message.mayHaveJournal();
        return new DeliveryOutcome.Ack(reply, Micros.of(policy.historyRetention()), journaled);
    }

    static DeliveryOutcome stopped(DeliveryStoppedException.@Nullable Reason reason) {
        return reason == DeliveryStoppedException.Reason.CANCELLED
                ? new DeliveryOutcome.Cancel()
                : DeliveryOutcome.RELEASE;
    }

    static DeliveryOutcome threw(
            StoredMessage message,
            QueuePolicy policy,
            List<Class<? extends Throwable>> noRetryFor,
            Throwable error,
            long now) {
        if (error instanceof UndecodableException) {
            return dead(Reason.UNDECODABLE, Failure.of(error), true, policy);
        }
        Throwable instruction = instructionIn(error);
        if (instruction instanceof DeadLetterException) {
            return dead(Reason.REJECTED, Failure.of(instruction), true, policy);
        }
        if (instruction instanceof RetryLaterException later && !message.atMostOnce()) {
            return policy.retry().allows(later.delay(), failingFor(message, now))
                    ? new DeliveryOutcome.Defer(Micros.of(later.delay()), Cause.LISTENER)
                    : dead(Reason.RETRIES_EXHAUSTED, Failure.of(later), false, policy);
        }
        if (instruction instanceof RetryAfterException after) {
            return failed(message, policy, Failure.of(requireNonNullElse(after.getCause(), after)), after.delay(), now);
        }
        if (instruction == null
                && causes(error).anyMatch(cause -> noRetryFor.stream().anyMatch(type -> type.isInstance(cause)))) {
            return dead(Reason.REJECTED, Failure.of(error), true, policy);
        }
        return failed(message, policy, Failure.of(error), now);
    }

    public static DeliveryOutcome failed(StoredMessage message, QueuePolicy policy, Failure failure, long now) {
        return failed(message, policy, failure, policy.retry().backoff(message.attempts() + 1), now);
    }

    /** The attempt has failed, and the next follows after this wait unless the message has run out of attempts or time. */
    public static DeliveryOutcome failed(
            StoredMessage message, QueuePolicy policy, Failure failure, Duration wait, long now) {
        boolean again = !message.atMostOnce()
                && message.attempts() + 1 < policy.retry().maxAttempts()
                && policy.retry().allows(wait, failingFor(message, now));
        return again
                ? new DeliveryOutcome.Retry(Micros.of(wait), failure)
                : dead(Reason.RETRIES_EXHAUSTED, failure, true, policy);
    }

    /** Nobody knows which message hung a batch, so none of them dies of it. They run alone from then on. */
    static DeliveryOutcome timedOut(StoredMessage message, QueuePolicy policy, boolean inBatch, long now) {
        Failure failure = Failure.of("The delivery ran past its timeout of " + policy.timeout());
        return inBatch
                ? new DeliveryOutcome.Retry(Micros.of(policy.retry().initialDelay()), failure)
                : failed(message, policy, failure, now);
    }

    /** Whether the listener has said when to come back, which then goes for its whole batch. */
    static boolean asksToWait(Throwable error) {
        Throwable instruction = instructionIn(error);
        return instruction instanceof RetryLaterException || instruction instanceof RetryAfterException;
    }

    /** The exception by which the listener said what it wants, even if a framework has wrapped it. */
    private static @Nullable Throwable instructionIn(Throwable error) {
        return causes(error)
                .filter(cause -> cause instanceof DeadLetterException
                        || cause instanceof RetryLaterException
                        || cause instanceof RetryAfterException)
                .findFirst()
                .orElse(null);
    }

    private static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(CAUSES_SEARCHED);
    }

    private static Duration failingFor(StoredMessage message, long now) {
        return Micros.toDuration(message.failingSince() == 0 ? 0 : now - message.failingSince());
    }

    public static DeliveryOutcome dead(Reason reason, Failure failure, boolean failedAttempt, QueuePolicy policy) {
        return new DeliveryOutcome.Dead(reason, failure, failedAttempt, policy.deadLetterHoldsKey());
    }
}
