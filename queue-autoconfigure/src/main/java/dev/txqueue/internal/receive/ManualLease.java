package dev.txqueue.internal.receive;

import static java.util.Objects.requireNonNull;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Lease;
import dev.txqueue.Limits;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Engine;
import dev.txqueue.internal.delivery.MessageView;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.observation.Outcome;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.LongFunction;

/** A message that was received by hand, under a lease of its own. */
final class ManualLease extends MessageView implements Lease {

    private final QueuePolicy policy;
    private final Engine engine;
    private final Store store;

    ManualLease(StoredMessage message, QueuePolicy policy, Engine engine) {
        super(message);
        this.policy = policy;
        this.engine = engine;
        this.store = engine.store();
    }

    /** Returns whether the message may be handed out. If it may not, it has been settled or is lost. */
    boolean start(long leasedAt) {
        DeliveryOutcome obstacle = OutcomeRules.beforeStart(message, policy, leasedAt);
        if (obstacle != null) {
            settle(now -> obstacle);
            return false;
        }
        return !message.atMostOnce()
                || store.side().transact(session -> store.leases().markStarted(session, message));
    }

    @Override
    public String payload() {
        Encoded payload = message.payload();
        return payload.codec().equals(JsonPayloadCodec.NAME)
                ? payload.text()
                : new String(payload(byte[].class), StandardCharsets.UTF_8);
    }

    @Override
    public <T> T payload(Class<T> type) {
        return requireNonNull(engine.codecs().decodeAs(message.payload(), type), "The payload is null");
    }

    @Override
    public String receipt() {
        return HexFormat.of().toHexDigits(message.id()) + HexFormat.of().toHexDigits(message.token());
    }

    @Override
    public boolean ack() {
        return settle(now -> OutcomeRules.ack(message, policy, null, false));
    }

    @Override
    public boolean nack(String error) {
        return settle(now -> OutcomeRules.failed(message, policy, Failure.of(error), now));
    }

    @Override
    public boolean extend(Duration duration) {
        long micros = Micros.of(Limits.positiveDuration("duration", duration));
        return store.side().transact(session -> store.leases().extend(session, message, micros));
    }

    private boolean settle(LongFunction<DeliveryOutcome> outcomeAt) {
        Outcome tag = store.side().transact(session -> {
            DeliveryOutcome outcome = outcomeAt.apply(session.now());
            return store.leases()
                    .end(session, message)
                    .map(startedAt -> new Settlement(message, startedAt, outcome))
                    .map(settlement -> store.settler().applyLocked(session, settlement))
                    .map(result -> OutcomeRules.outcome(outcome, result))
                    .orElse(Outcome.LEASE_LOST);
        });
        engine.meters().of(message.queue()).handled(tag);
        return tag != Outcome.LEASE_LOST;
    }
}
