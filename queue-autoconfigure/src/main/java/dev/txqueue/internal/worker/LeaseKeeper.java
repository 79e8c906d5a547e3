package dev.txqueue.internal.worker;

import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.internal.delivery.HeldLease;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Renews this node's leases, and tells the handlers whose message was cancelled or whose lease is gone. */
final class LeaseKeeper {

    private static final long MAX_TICK = TimeUnit.MILLISECONDS.toNanos(500);
    private static final Duration MIN_DEADLINE = Duration.ofSeconds(1);

    final Loop loop = new Loop("lease-keeper", this::keep);

    private final Leasing leasing;
    private final Leases leases;
    private final HeldMessages held;
    private final Sessions sessions;
    private final long tick;

    LeaseKeeper(Sessions worker, Leasing leasing, Leases leases, HeldMessages held, Duration shortestLease) {
        this.leasing = leasing;
        this.leases = leases;
        this.held = held;
        this.tick = Math.min(MAX_TICK, shortestLease.toNanos() / 6);
        // A renewal that gets no answer must leave time for another, on a new connection.
        Duration deadline = Collections.min(List.of(shortestLease.dividedBy(4), Sessions.DEADLINE));
        this.sessions = worker.within(Collections.max(List.of(deadline, MIN_DEADLINE)));
    }

    long tick() {
        return tick;
    }

    /** Runs on a thread that never waits for the database, since that is when it matters. */
    void stopDeliveriesOfLapsedLeases() {
        long now = System.nanoTime();
        for (HeldLease lease : held.leases()) {
            if (lease.mayHaveRunOut(now)) {
                lease.messages().forEach(leased -> leased.stop(Reason.LEASE_LOST));
            }
        }
    }

    private long keep() {
        long now = System.nanoTime();
        List<HeldLease> old = held.leases().stream()
                .filter(lease -> now - lease.clock().nanos() >= tick)
                .toList();
        renew(old.stream().filter(lease -> lease.needsRenewal(now)).toList());
        List<LeasedMessage> running = old.stream()
                .flatMap(lease -> lease.messages().stream())
                .filter(LeasedMessage::isRunning)
                .toList();
        Sql.chunks(running).forEach(this::watch);
        return tick;
    }

    private void renew(List<HeldLease> due) {
        if (!due.isEmpty()) {
            long askedAt = System.nanoTime();
            Set<Long> renewed = sessions.call(session ->
                    leasing.renew(session, due.stream().map(HeldLease::token).toList()));
            due.stream().filter(lease -> renewed.contains(lease.token())).forEach(lease -> lease.renewed(askedAt));
        }
    }

    private void watch(List<LeasedMessage> running) {
        List<StoredMessage> messages =
                running.stream().map(LeasedMessage::message).toList();
        List<Leases.Standing> standings = sessions.transact(session -> leases.standings(session, messages));
        for (int i = 0; i < running.size(); i++) {
            if (standings.get(i) != Leases.Standing.HELD) {
                running.get(i).stop(standings.get(i) == Leases.Standing.LOST ? Reason.LEASE_LOST : Reason.CANCELLED);
            }
        }
    }
}
