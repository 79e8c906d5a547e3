package dev.txqueue.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.HeldLease;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Throttle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.dao.DataAccessException;

/** The one thread that leases for all of this node's queues and has their outcomes settled, mostly in one round trip. */
final class Poller {

    final Loop loop = new Loop("poller", this::poll);

    private final Sessions sessions;
    private final Leases leases;
    private final Throttle throttle;
    private final Wakeups wakeups;
    private final HeldMessages held;
    private final ByteBudget budget;
    private final PendingOutcomes pending;
    private final Runnable onActivity;
    private final SortedMap<String, ServedQueue> queues = new TreeMap<>();
    private volatile ClockReading clock = new ClockReading(0, System.nanoTime());
    private volatile boolean leasing = true;

    Poller(
            Sessions sessions,
            Leases leases,
            Throttle throttle,
            Wakeups wakeups,
            HeldMessages held,
            ByteBudget budget,
            PendingOutcomes pending,
            Runnable onActivity) {
        this.sessions = sessions;
        this.leases = leases;
        this.throttle = throttle;
        this.wakeups = wakeups;
        this.held = held;
        this.budget = budget;
        this.pending = pending;
        this.onActivity = onActivity;
    }

    /** Call this before the loop starts. */
    void serve(Endpoint endpoint, QueueWorker worker) {
        queues.put(endpoint.queue(), new ServedQueue(endpoint, worker));
    }

    List<String> queueNames() {
        return List.copyOf(queues.keySet());
    }

    void wake(String name, long dueAt) {
        ServedQueue queue = queues.get(name);
        if (queue != null && queue.cursor.wake(dueAt)) {
            loop.wake();
        }
    }

    void found(List<Leasing.Head> heads, ClockReading reading) {
        clock = reading;
        heads.forEach(head -> queue(head.queue()).cursor.found(head));
        loop.wake();
    }

    /** Looks at every queue from where its cursor stands. */
    void pollAll() {
        queues.values().forEach(queue -> queue.cursor.expect(0));
        loop.wake();
    }

    /** From now on it only hands back and settles, and it ends once nothing is held. */
    void stopLeasing() {
        leasing = false;
        loop.wake();
    }

    private long poll() {
        boolean draining = !leasing;
        long wait = Loop.UNTIL_WOKEN;
        for (ServedQueue queue : queues.values()) {
            wait = Math.min(wait, queue.worker.handBack(draining));
            wait = Math.min(wait, queue.worker.reinforce());
            long dueAt = queue.dueAt(!held.hasSuspect());
            if (dueAt != Cursor.NEVER && wants(queue)) {
                wait = Math.min(wait, clock.nanosUntil(dueAt));
            }
        }
        wait = Math.min(wait, pending.nanosUntilDue());
        boolean drained = draining && held.leases().isEmpty();
        if (wait > 0 && !drained) {
            return wait;
        }

        pending.collect(draining, message -> queue(message.queue()).settling(message, clock.micros()));
        try {
            settleAndLease();
            leaseThrottled();
        } catch (RuntimeException e) {
            // With nothing due, the next round would pass for a recovery, in the log and in the health check.
            pollAll();
            throw e;
        }
        if (drained) {
            loop.stop();
        }
        return 0;
    }

    private void settleAndLease() {
        pending.settleAndLease(requests(false), leased -> {
            clock = leased.clock();
            leased.grants().forEach(grant -> accept(grant, leased.clock()));
        });
    }

    private void leaseThrottled() {
        for (Leasing.Request request : requests(true)) {
            long askedAt = System.nanoTime();
            try {
                Throttle.Result result = sessions.transact(session -> throttle.lease(session, request));
                queue(request.queue()).throttled(result);
                accept(result.grant(), new ClockReading(result.now(), askedAt));
            } catch (DataAccessException e) {
                pending.unanswered(List.of(request));
                throw e;
            }
        }
    }

    private boolean wants(ServedQueue queue) {
        return leasing && queue.worker.demand() > 0 && budget.hasRoomFor(queue.endpoint.queue());
    }

    private List<Leasing.Request> requests(boolean throttled) {
        long now = clock.now();
        List<ServedQueue> due = queues.values().stream()
                .filter(queue -> queue.endpoint.policy().isThrottled() == throttled
                        && queue.dueAt(!held.hasSuspect()) <= now
                        && wants(queue))
                .toList();
        Map<String, Long> shares =
                budget.shares(due.stream().map(queue -> queue.endpoint.queue()).collect(Collectors.toSet()));
        List<Leasing.Request> requests = new ArrayList<>(due.size());
        boolean suspectAllowed = !held.hasSuspect();
        for (ServedQueue queue : due) {
            long bytes = requireNonNull(shares.get(queue.endpoint.queue()));
            QueuePolicy policy = queue.endpoint.policy();
            boolean withSuspect = suspectAllowed && queue.cursor.hasSuspect(now);
            suspectAllowed &= !withSuspect;
            int demand = queue.worker.demand();
            requests.add(new Leasing.Request(
                            queue.endpoint.queue(),
                            leases.newToken(),
                            policy,
                            Micros.of(policy.leaseDuration()),
                            demand,
                            bytes,
                            queue.cursor.take(),
                            withSuspect)
                    .withFollowers(queue.worker.followersAmong(demand)));
        }
        return requests;
    }

    private void accept(Leasing.Grant grant, ClockReading reading) {
        ServedQueue queue = queue(grant.request().queue());
        queue.cursor.advance(grant, reading.micros());
        budget.granted(grant);
        // What has just been unblocked is due from now, and older messages may have taken its place in the lease.
        int unblocked = grant.unblocked().messages();
        if (unblocked > 0
                && unblocked
                        > grant.messages().stream()
                                .filter(it -> it.dueAt() >= reading.micros())
                                .count()) {
            wakeups.broadcast(queue.endpoint.queue(), reading.micros());
        }
        if (!grant.messages().isEmpty()) {
            HeldLease lease = new HeldLease(
                    grant.request().token(), queue.endpoint.policy().leaseDuration(), reading);
            queue.worker.accept(grant, lease, leased -> held.add(lease, leased));
        }
        if (!grant.messages().isEmpty() || grant.unblocked().nudges() > 0) {
            onActivity.run();
        }
    }

    private ServedQueue queue(String name) {
        return requireNonNull(queues.get(name));
    }
}
