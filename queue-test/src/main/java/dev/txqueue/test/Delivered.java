package dev.txqueue.test;

import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.observation.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What a drain did with one message.
 *
 * @param error for a retry or a dead letter, the exception's class and message, or what else went wrong
 */
public record Delivered(
        long id,
        String queue,
        @Nullable String type,
        int attempt,
        Outcome outcome,
        @Nullable String error) {

    static Delivered of(InlineWorker.Settled settled) {
        StoredMessage message = settled.settlement().message();
        DeliveryOutcome outcome = settled.settlement().outcome();
        String error = outcome instanceof DeliveryOutcome.Retry retry
                ? retry.failure().summary()
                : outcome instanceof DeliveryOutcome.Dead dead ? dead.failure().summary() : null;
        return new Delivered(
                message.id(), message.queue(), message.type(), message.attempts() + 1, settled.outcome(), error);
    }
}
