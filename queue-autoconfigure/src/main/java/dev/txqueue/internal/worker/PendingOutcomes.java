package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.delivery.Finished;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.loop.Deadline;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leases;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * The outcomes that have yet to reach the settler. Any thread adds one. The poller's thread writes them out, and keeps
 * each until a write has succeeded, so a failed ack is retried and its handler is not.
 */
final class PendingOutcomes {

    /** How long an outcome may wait for company. */
    private static final long LINGER = TimeUnit.MILLISECONDS.toNanos(20);

    /** A busy queue leases again within this, and its acks then need no round trip of their own. */
    private static final long LINGER_OF_ACKS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Fewer outcomes than this would only slow down the lease that they joined. */
    private static final int WORTH_CARRYING = 16;

    /** From this many, a commit of their own on a second connection costs less than the lease's wait for them. */
    private static final int WORTH_A_CONNECTION = 200;

    /** Leases that are emptied within this time are deleted together. */
    private static final long RETIRE_TOGETHER = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long RETRY_BUSY = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LINGER_OF_EMPTY_LEASES = TimeUnit.MILLISECONDS.toNanos(500);

    private final Sessions sessions;
    private final Settler settler;
    private final Leases leases;
    private final Throttle throttle;
    private final HeldMessages held;
    private final SpareConnection spare;
    private final Queue<Finished> added = new ConcurrentLinkedQueue<>();
    private final AtomicInteger weight = new AtomicInteger();
    private final Deadline due = new Deadline();
    private final List<Finished> collected = new ArrayList<>();
    private final List<Long> emptied = new ArrayList<>();
    private final List<Long> retiring = new ArrayList<>();
    private final List<Long> unanswered = new ArrayList<>();
    private long emptiedSince;
    private boolean hasBacklog;
    private boolean lastWriteFailed;

    PendingOutcomes(
            Sessions sessions,
            Settler settler,
            Leases leases,
            Throttle throttle,
            HeldMessages held,
            SpareConnection spare) {
        this.spare = spare;
        this.sessions = sessions;
        this.settler = settler;
        this.leases = leases;
        this.throttle = throttle;
        this.held = held;
    }

    /** Returns whether a write is now due sooner than it was. */
    boolean add(Finished finished, boolean urgent) {
        added.add(finished);
        // The ack of a key's message lets the same round trip lease its next.
        weight.addAndGet(finished.settlement().message().takesTurns() ? WORTH_CARRYING : 1);
        return due.within(urgent ? 0 : finished.settlement().isPlainAck() ? LINGER_OF_ACKS : LINGER);
    }

    long nanosUntilDue() {
        return due.nanosLeft();
    }

    /** Chooses what the next {@link #settleAndLease} writes, and shows each to the caller. A few may wait. */
    void collect(boolean everything, Consumer<StoredMessage> onCollected) {
        if (everything || weight.get() >= WORTH_CARRYING || due.nanosLeft() <= 0) {
            due.clear();
            weight.set(0);
            retireEmptied(everything);
            for (Finished finished = added.poll(); finished != null; finished = added.poll()) {
                onCollected.accept(finished.settlement().message());
                if (finished.committed()) {
                    forget(finished);
                } else {
                    collected.add(finished);
                }
            }
        }
    }

    private void retireEmptied(boolean atOnce) {
        if (atOnce || System.nanoTime() - emptiedSince > RETIRE_TOGETHER) {
            retiring.addAll(emptied);
            emptied.clear();
        } else if (!emptied.isEmpty()) {
            due.within(LINGER_OF_EMPTY_LEASES);
        }
    }

    /** What was leased, and the database's clock as it was asked. */
    record Leased(List<Leasing.Grant> grants, ClockReading clock) {}

    /** Hands the collected outcomes to the settler, along with these requests, and shows the caller what was leased. */
    void settleAndLease(List<Leasing.Request> requests, Consumer<Leased> onLeased) {
        List<Leasing.Request> open = new ArrayList<>(requests);
        try {
            if (lastWriteFailed) {
                recover();
            }
            if (!requests.isEmpty() || !collected.isEmpty() || !retiring.isEmpty()) {
                exchange(requests, leased -> {
                    open.clear();
                    hasBacklog = leased.grants().stream().anyMatch(Leasing.Grant::isFull);
                    onLeased.accept(leased);
                });
            }
        } catch (Throwable e) {
            unanswered(open);
            throw e;
        }
    }

    /** The answer to these requests was lost. The database may have granted them all the same. */
    void unanswered(List<Leasing.Request> requests) {
        requests.forEach(request -> unanswered.add(request.token()));
        lastWriteFailed = true;
        due.within(0);
    }

    private void exchange(List<Leasing.Request> requests, Consumer<Leased> onLeased) {
        List<Settlement> settlements = settlements(collected);
        // Without a backlog the outcomes must come first, since they may unblock all that there is to lease.
        boolean apart = hasBacklog && !requests.isEmpty() && settlements.size() >= WORTH_A_CONNECTION;
        if (!apart || !tryApart(settlements, requests, onLeased)) {
            Answer answer = write(settlements, retiring, requests);
            written(answer);
            onLeased.accept(answer.leased());
        }
    }

    /** What is leased starts at once, however long the outcomes take. */
    private boolean tryApart(List<Settlement> settlements, List<Leasing.Request> requests, Consumer<Leased> onLeased) {
        Optional<SpareConnection.Both<Answer>> both = spare.tryBoth(
                () -> write(settlements, retiring, List.of()),
                () -> onLeased.accept(write(List.of(), List.of(), requests).leased()));
        both.ifPresent(ended -> {
            written(ended.aside().join());
            ended.own().join();
        });
        return both.isPresent();
    }

    private record Answer(List<Optional<Outcome>> outcomes, Leased leased) {}

    private Answer write(List<Settlement> settlements, List<Long> emptiedLeases, List<Leasing.Request> requests) {
        return sessions.call(session -> {
            long askedAt = System.nanoTime();
            Settler.Exchanged result = settler.settleAndLease(session, settlements, emptiedLeases, requests);
            Leasing.Exchange exchange = result.exchange();
            return new Answer(
                    result.outcomes(), new Leased(exchange.grants(), new ClockReading(exchange.now(), askedAt)));
        });
    }

    private void written(Answer answer) {
        retiring.clear();
        written(collected, answer.outcomes());
    }

    /** It skips locked rows, in case one of those is what made the last write fail. */
    private void recover() {
        while (!collected.isEmpty()) {
            List<Finished> some = collected.subList(0, Math.min(collected.size(), Sql.MAX_LIST));
            written(some, sessions.transact(session -> settler.settle(session, settlements(some))));
        }
        if (!unanswered.isEmpty()) {
            sessions.change(session -> leases.handBack(session, unanswered));
            unanswered.clear();
        }
        lastWriteFailed = false;
    }

    private void written(List<Finished> sent, List<Optional<Outcome>> outcomes) {
        List<LeasedMessage> unstarted = new ArrayList<>(0);
        for (int i = 0; i < sent.size(); i++) {
            Finished finished = sent.get(i);
            if (outcomes.get(i).isEmpty()) {
                added.add(finished);
                due.within(RETRY_BUSY);
            } else {
                forget(finished);
                if (finished.settlement().startedAt() == 0 && outcomes.get(i).get() != Outcome.LEASE_LOST) {
                    unstarted.add(finished.leased());
                }
            }
        }
        sent.clear();
        unstarted.forEach(this::refundPermit);
    }

    /** In a transaction of its own, because others lock a queue's row before its messages. */
    private void refundPermit(LeasedMessage leased) {
        StoredMessage message = leased.message();
        if (Throttle.hasRefund(leased.policy())) {
            sessions.change(session -> throttle.refund(
                    session,
                    message.queue(),
                    message.group(),
                    leased.policy(),
                    leased.lease().clock().micros()));
        }
    }

    private void forget(Finished finished) {
        if (held.remove(finished.leased())) {
            emptiedSince = emptied.isEmpty() ? System.nanoTime() : emptiedSince;
            emptied.add(finished.leased().lease().token());
            due.within(LINGER_OF_EMPTY_LEASES);
        }
    }

    private static List<Settlement> settlements(List<Finished> finished) {
        return finished.stream().map(Finished::settlement).toList();
    }
}
