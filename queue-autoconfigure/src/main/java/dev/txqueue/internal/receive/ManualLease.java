package dev.txqueue.internal.receive;

import static java.util.Objects.requireNonNull;

import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Lease;
import dev.txqueue.LeaseOutcome;
import dev.txqueue.Limits;
import dev.txqueue.internal.delivery.MessageView;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Failure;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.observation.Outcome;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.springframework.dao.CannotAcquireLockException;

/** A message that was received by hand, under a lease of its own. */
final class ManualLease extends MessageView implements Lease {

    private final QueuePolicy policy;
    private final Sessions sessions;
    private final Leases leases;
    private final Settler settler;
    private final Codecs codecs;

    ManualLease(
            StoredMessage message,
            QueuePolicy policy,
            Sessions sessions,
            Leases leases,
            Settler settler,
            Codecs codecs) {
        super(message);
        this.policy = policy;
        this.sessions = sessions;
        this.leases = leases;
        this.settler = settler;
        this.codecs = codecs;
    }

    StoredMessage stored() {
        return message;
    }

    /** Returns messages that were received together but never handed out, with no attempt spent. */
    static void handBack(List<Lease> received) {
        List<ManualLease> own = received.stream()
                .filter(ManualLease.class::isInstance)
                .map(ManualLease.class::cast)
                .toList();
        own.stream().findFirst().ifPresent(any -> any.handBackAll(own));
    }

    private void handBackAll(List<ManualLease> all) {
        List<Settlement> releases = all.stream()
                .map(it -> new Settlement(it.message, 0, DeliveryOutcome.RELEASE))
                .toList();
        Map<Receipt, Optional<Outcome>> done = sessions.transact(session -> {
            leases.lockAll(session, all.stream().map(it -> it.message.token()).toList());
            return settleAll(session, settler, leases, releases);
        });
        all.stream()
                .filter(it -> requireNonNull(done.get(Receipt.of(it.message))).isEmpty())
                .forEach(locked -> locked.settle(now -> DeliveryOutcome.RELEASE, false));
    }

    /** Settles messages whose leases are locked, and says what became of each, as {@link Settler#settle} does. */
    static Map<Receipt, Optional<Outcome>> settleAll(
            Session session, Settler settler, Leases leases, List<Settlement> settlements) {
        Iterator<Optional<Outcome>> outcomes =
                settler.settle(session, settlements).iterator();
        Map<Receipt, Optional<Outcome>> done = new HashMap<>();
        settlements.forEach(it -> done.put(Receipt.of(it.message()), outcomes.next()));
        leases.deleteAll(
                session,
                done.entrySet().stream()
                        .filter(it -> it.getValue().isPresent())
                        .map(it -> it.getKey().token())
                        .toList());
        return done;
    }

    /** Returns whether the message may be handed out. If it may not, it has been settled or is lost. */
    boolean start(long leasedAt) {
        DeliveryOutcome obstacle = OutcomeRules.beforeStart(message, policy, leasedAt);
        if (obstacle != null) {
            settle(now -> obstacle, true);
            return false;
        }
        return !message.atMostOnce() || sessions.transact(session -> leases.markStarted(session, message));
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
        codecs.namesakes().check(message.type(), message.sourceType(), type);
        return requireNonNull(codecs.decodeAs(message.payload(), type), "The payload is null");
    }

    @Override
    public String receipt() {
        return Receipt.of(message).text();
    }

    @Override
    public boolean ack() {
        return settle(LeaseOutcome.ack(receipt()));
    }

    @Override
    public boolean nack(String error) {
        return settle(LeaseOutcome.nack(receipt(), error));
    }

    @Override
    public boolean nack(String error, Duration retryAfter) {
        return settle(LeaseOutcome.nack(receipt(), error, Limits.duration("retryAfter", retryAfter)));
    }

    @Override
    public boolean extend(Duration duration) {
        long micros = Micros.of(Limits.positiveDuration("duration", duration));
        return sessions.transact(session -> leases.extend(session, message, micros));
    }

    DeliveryOutcome outcomeOf(LeaseOutcome asked, long now) {
        if (asked.error() == null) {
            return OutcomeRules.ack(message, policy, null, false);
        }
        Failure failure = Failure.of(asked.error());
        return asked.retryAfter() == null
                ? OutcomeRules.failed(message, policy, failure, now)
                : OutcomeRules.failed(message, policy, failure, asked.retryAfter(), now);
    }

    /** Waits for the locks of the message and its dedup key. */
    boolean settle(LeaseOutcome asked) {
        return settle(now -> outcomeOf(asked, now), true);
    }

    private boolean settle(LongFunction<DeliveryOutcome> outcomeAt, boolean started) {
        return Outcome.LEASE_LOST
                != sessions.transact(session -> {
                    long leasedAt = leases.end(session, message).orElse(0L);
                    Settlement settlement =
                            new Settlement(message, started ? leasedAt : 0, outcomeAt.apply(session.now()));
                    return settler.settle(session, List.of(settlement))
                            .get(0)
                            .orElseThrow(() -> new CannotAcquireLockException(
                                    "Another transaction holds the dedup key of " + message));
                });
    }
}
