package dev.txqueue.internal.receive;

import dev.txqueue.Lease;
import dev.txqueue.Limits;
import dev.txqueue.QueueReceiver;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Engine;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.internal.worker.Cursor;
import dev.txqueue.internal.worker.Prefetch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.Assert;

/** The {@link QueueReceiver} bean. It keeps nothing about a lease, so any node can settle one from its receipt. */
public final class DatabaseReceiver implements QueueReceiver {

    private static final Pattern RECEIPT = Pattern.compile("([0-9a-f]{16})([0-9a-f]{16})");
    private static final long MAX_BYTES = 16 << 20;
    private static final int MAX_CURSORS = 1000;

    /** Where the last receive stopped in a backlog, and until when that is preferred to reading from the head. */
    private record Bookmark(Cursor cursor, long trustedUntil) {}

    private final Engine engine;
    private final Store store;
    private final QueuePolicies policies;
    private final Map<String, Bookmark> bookmarks = new ConcurrentHashMap<>();

    public DatabaseReceiver(Engine engine, QueuePolicies policies) {
        this.engine = engine;
        this.store = engine.store();
        this.policies = policies;
    }

    @Override
    public List<Lease> receive(String queue, int max, Duration leaseDuration) {
        Limits.destination("The queue's name", queue);
        Assert.isTrue(
                max >= 1 && max <= Prefetch.MAX_LEASE,
                () -> "max must be between 1 and " + Prefetch.MAX_LEASE + ", but is " + max);
        long duration = Micros.of(Limits.positiveDuration("leaseDuration", leaseDuration));
        Sessions watched = store.leases().grace().watching(store.side());
        if (watched.transact(session -> store.leases().reclaimExpired(session, queue) > 0)) {
            bookmarks.remove(queue);
        }
        List<Lease> leases = new ArrayList<>();
        boolean lookAgain = true;
        while (leases.isEmpty() && lookAgain) {
            lookAgain = leaseOnce(queue, max, duration, leases);
        }
        return leases;
    }

    @Override
    public Optional<Lease> resume(String receipt) {
        Matcher parts = RECEIPT.matcher(receipt);
        Assert.isTrue(parts.matches(), "That is not a lease's receipt");
        long id = HexFormat.fromHexDigitsToLong(parts.group(1));
        long token = HexFormat.fromHexDigitsToLong(parts.group(2));
        return store.side()
                .transact(session -> store.leases().find(session, id, token))
                .map(message -> new ManualLease(message, policies.of(message.queue()), engine));
    }

    /** Returns whether another look could find what this one did not. */
    private boolean leaseOnce(String queue, int max, long duration, List<Lease> leases) {
        Bookmark saved = bookmarks.remove(queue);
        boolean fromHead = saved == null || System.nanoTime() - saved.trustedUntil() > 0;
        Cursor cursor = saved == null || fromHead ? new Cursor(Position.HEAD) : saved.cursor();
        QueuePolicy policy = policies.of(queue);
        Leasing.Request request = new Leasing.Request(
                queue, store.leases().newToken(), policy, duration, max, MAX_BYTES, cursor.take(), true);

        long start = System.nanoTime();
        List<StoredMessage> messages = new ArrayList<>();
        Throttle.Result result = store.side().transact(session -> {
            Throttle.Result leased = store.throttle().lease(session, request);
            messages.addAll(store.leases().split(session, leased.grant().messages(), duration));
            return leased;
        });
        Leasing.Grant grant = result.grant();
        if (!messages.isEmpty() && grant.isFull() && bookmarks.size() < MAX_CURSORS) {
            cursor.advance(grant, result.now());
            long end = System.nanoTime();
            bookmarks.put(queue, saved == null || fromHead ? new Bookmark(cursor, end + 10 * (end - start)) : saved);
        }
        for (StoredMessage message : messages) {
            ManualLease lease = new ManualLease(message, policy, engine);
            if (lease.start(result.now())) {
                leases.add(lease);
            }
        }
        return !fromHead || !messages.isEmpty() || grant.nudges().read() == Leasing.MAX_NUDGES;
    }
}
