package dev.txqueue.internal.receive;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Lease;
import dev.txqueue.LeaseOutcome;
import dev.txqueue.Limits;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.worker.Prefetch;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import org.springframework.util.ConcurrentLruCache;

/** The {@link QueueReceiver} bean. It keeps nothing about a lease, so any node can settle one from its receipt. */
public final class DatabaseReceiver implements QueueReceiver {

    private static final int MAX_READERS = 1000;

    private final Sessions sessions;
    private final Leases leases;
    private final Settler settler;
    private final Codecs codecs;
    private final QueuePolicies policies;
    private final ConcurrentLruCache<QueueReader.Terms, QueueReader> readers;

    public DatabaseReceiver(
            Sessions sessions,
            Leases leases,
            Throttle throttle,
            Settler settler,
            Codecs codecs,
            QueuePolicies policies) {
        this.sessions = sessions;
        this.leases = leases;
        this.settler = settler;
        this.codecs = codecs;
        this.policies = policies;
        readers = new ConcurrentLruCache<>(
                MAX_READERS, terms -> new QueueReader(terms, sessions, leases, throttle, policies));
    }

    @Override
    public List<Lease> receive(String queue, int max, Duration leaseDuration) {
        Limits.destination("The queue's name", queue);
        Assert.isTrue(
                max >= 1 && max <= Prefetch.MAX_LEASE,
                () -> "max must be between 1 and " + Prefetch.MAX_LEASE + ", but is " + max);
        long duration = Micros.of(Limits.positiveDuration("leaseDuration", leaseDuration));
        QueueReader reader = readers.get(new QueueReader.Terms(queue, duration));
        List<Lease> received = new ArrayList<>();
        long maxBytes = QueueReader.MAX_BYTES;
        while (received.isEmpty() && maxBytes > 0) {
            QueueReader.Share share = reader.lease(new QueueReader.Want(max, maxBytes));
            share.messages().stream()
                    .map(this::lease)
                    .filter(lease -> lease.start(share.leasedAt()))
                    .forEach(received::add);
            maxBytes = share.nextBytes();
        }
        return received;
    }

    @Override
    public Optional<Lease> resume(String receipt) {
        Receipt named = Receipt.parse(receipt);
        return sessions.transact(session -> leases.find(session, named.id(), named.token()))
                .map(this::lease);
    }

    @Override
    public List<Boolean> settle(List<LeaseOutcome> outcomes) {
        return settle(outcomes, Map.of());
    }

    @Override
    public List<Boolean> ackAll(List<Lease> received) {
        Map<Long, StoredMessage> known = new HashMap<>();
        for (Lease lease : received) {
            if (lease instanceof ManualLease own) {
                known.put(own.stored().token(), own.stored());
            }
        }
        return settle(
                received.stream()
                        .map(lease -> LeaseOutcome.ack(lease.receipt()))
                        .toList(),
                known);
    }

    /** @param known by token, the messages that need not be read again */
    private List<Boolean> settle(List<LeaseOutcome> outcomes, Map<Long, StoredMessage> known) {
        Assert.isTrue(
                outcomes.size() <= Prefetch.MAX_LEASE,
                () -> "At most " + Prefetch.MAX_LEASE + " leases can be settled at once");
        Map<Receipt, LeaseOutcome> asked = new LinkedHashMap<>();
        outcomes.forEach(outcome -> Assert.isTrue(
                asked.put(Receipt.parse(outcome.receipt()), outcome) == null, "A receipt is given twice"));
        Map<Receipt, Optional<Outcome>> done = sessions.transact(session -> settle(session, asked, known));
        return asked.entrySet().stream()
                .map(it -> done.getOrDefault(it.getKey(), Optional.of(Outcome.LEASE_LOST))
                        .map(outcome -> outcome != Outcome.LEASE_LOST)
                        .orElseGet(() -> settleAlone(it.getKey(), it.getValue())))
                .toList();
    }

    /** What became of each message that was still held, as {@link Settler#settle} says it. */
    private Map<Receipt, Optional<Outcome>> settle(
            Session session, Map<Receipt, LeaseOutcome> asked, Map<Long, StoredMessage> known) {
        Map<Long, Long> leasedAt = leases.lockAll(
                session, asked.keySet().stream().map(Receipt::token).toList());
        List<Long> unread = asked.keySet().stream()
                .filter(receipt -> !known.containsKey(receipt.token()))
                .map(Receipt::id)
                .distinct()
                .toList();
        List<Settlement> settlements = Stream.concat(
                        known.values().stream(), MessageRows.read(session, unread).stream())
                .filter(message -> asked.containsKey(Receipt.of(message)))
                .map(message -> new Settlement(
                        message,
                        leasedAt.getOrDefault(message.token(), 0L),
                        lease(message).outcomeOf(requireNonNull(asked.get(Receipt.of(message))), session.now())))
                .toList();
        return ManualLease.settleAll(session, settler, leases, settlements);
    }

    private boolean settleAlone(Receipt receipt, LeaseOutcome outcome) {
        return sessions.transact(session -> leases.find(session, receipt.id(), receipt.token()))
                .filter(message -> lease(message).settle(outcome))
                .isPresent();
    }

    private ManualLease lease(StoredMessage message) {
        return new ManualLease(message, policies.of(message.queue()), sessions, leases, settler, codecs);
    }
}
