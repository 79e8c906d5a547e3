package dev.txqueue.internal.receive;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Lease;
import dev.txqueue.LeaseOutcome;
import dev.txqueue.Limits;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.worker.Cursor;
import dev.txqueue.internal.worker.Prefetch;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.Assert;

/** The {@link QueueReceiver} bean. It keeps nothing about a lease, so any node can settle one from its receipt. */
public final class DatabaseReceiver implements QueueReceiver {

    private static final long MAX_BYTES = 16 << 20;
    private static final int MAX_CURSORS = 1000;

    /** Where the last receive stopped in a backlog, and until when that is preferred to reading from the head. */
    private record Bookmark(Cursor cursor, long trustedUntil) {}

    private final Sessions sessions;
    private final Leases leases;
    private final Throttle throttle;
    private final Settler settler;
    private final Codecs codecs;
    private final QueuePolicies policies;
    private final Map<String, Bookmark> bookmarks = new ConcurrentHashMap<>();

    public DatabaseReceiver(
            Sessions sessions,
            Leases leases,
            Throttle throttle,
            Settler settler,
            Codecs codecs,
            QueuePolicies policies) {
        this.sessions = sessions;
        this.leases = leases;
        this.throttle = throttle;
        this.settler = settler;
        this.codecs = codecs;
        this.policies = policies;
    }

    @Override
    public List<Lease> receive(String queue, int max, Duration leaseDuration) {
        Limits.destination("The queue's name", queue);
        Assert.isTrue(
                max >= 1 && max <= Prefetch.MAX_LEASE,
                () -> "max must be between 1 and " + Prefetch.MAX_LEASE + ", but is " + max);
        long duration = Micros.of(Limits.positiveDuration("leaseDuration", leaseDuration));
        Sessions watched = leases.grace().watching(sessions);
        if (watched.transact(session -> leases.reclaimExpired(session, queue) > 0)) {
            bookmarks.remove(queue);
        }
        List<Lease> received = new ArrayList<>();
        long maxBytes = MAX_BYTES;
        while (received.isEmpty() && maxBytes > 0) {
            maxBytes = leaseOnce(queue, max, maxBytes, duration, received);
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
        Assert.isTrue(
                outcomes.size() <= Prefetch.MAX_LEASE,
                () -> "At most " + Prefetch.MAX_LEASE + " leases can be settled at once");
        Map<Receipt, LeaseOutcome> asked = new LinkedHashMap<>();
        outcomes.forEach(outcome -> Assert.isTrue(
                asked.put(Receipt.parse(outcome.receipt()), outcome) == null, "A receipt is given twice"));
        Map<Receipt, Optional<Outcome>> done = sessions.transact(session -> settle(session, asked));
        return asked.entrySet().stream()
                .map(it -> done.getOrDefault(it.getKey(), Optional.of(Outcome.LEASE_LOST))
                        .map(outcome -> outcome != Outcome.LEASE_LOST)
                        .orElseGet(() -> settleAlone(it.getKey(), it.getValue())))
                .toList();
    }

    /** What became of each message that was still held, as {@link Settler#settle} says it. */
    private Map<Receipt, Optional<Outcome>> settle(Session session, Map<Receipt, LeaseOutcome> asked) {
        Map<Long, Long> leasedAt = leases.lockAll(
                session, asked.keySet().stream().map(Receipt::token).toList());
        List<Settlement> settlements =
                MessageRows.read(
                                session,
                                asked.keySet().stream()
                                        .map(Receipt::id)
                                        .distinct()
                                        .toList())
                        .stream()
                        .filter(message -> asked.containsKey(Receipt.of(message)))
                        .map(message -> new Settlement(
                                message,
                                leasedAt.getOrDefault(message.token(), 0L),
                                lease(message)
                                        .outcomeOf(requireNonNull(asked.get(Receipt.of(message))), session.now())))
                        .toList();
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

    private boolean settleAlone(Receipt receipt, LeaseOutcome outcome) {
        return sessions.transact(session -> leases.find(session, receipt.id(), receipt.token()))
                .filter(message -> lease(message).settle(outcome))
                .isPresent();
    }

    /** Returns the bytes to allow another look, or zero if that could not find what this one did not. */
    private long leaseOnce(String queue, int max, long maxBytes, long duration, List<Lease> received) {
        Bookmark saved = bookmarks.remove(queue);
        boolean fromHead = saved == null || System.nanoTime() - saved.trustedUntil() > 0;
        Cursor cursor = saved == null || fromHead ? new Cursor(Position.HEAD) : saved.cursor();
        QueuePolicy policy = policies.of(queue);
        Leasing.Request request =
                new Leasing.Request(queue, leases.newToken(), policy, duration, max, maxBytes, cursor.take(), true);

        long start = System.nanoTime();
        List<StoredMessage> messages = new ArrayList<>();
        Throttle.Result result = sessions.transact(session -> {
            Throttle.Result leased = throttle.lease(session, request);
            messages.addAll(leases.split(session, leased.grant().messages(), duration));
            return leased;
        });
        Leasing.Grant grant = result.grant();
        if (!messages.isEmpty() && grant.isFull() && bookmarks.size() < MAX_CURSORS) {
            cursor.advance(grant, result.now());
            long end = System.nanoTime();
            bookmarks.put(queue, saved == null || fromHead ? new Bookmark(cursor, end + 10 * (end - start)) : saved);
        }
        for (StoredMessage message : messages) {
            ManualLease lease = lease(message);
            if (lease.start(result.now())) {
                received.add(lease);
            }
        }
        return !fromHead || !messages.isEmpty() || grant.hasMoreNudges() || grant.leftSize() > 0
                ? Math.max(MAX_BYTES, grant.leftSize())
                : 0;
    }

    private ManualLease lease(StoredMessage message) {
        return new ManualLease(message, policies.of(message.queue()), sessions, leases, settler, codecs);
    }
}
