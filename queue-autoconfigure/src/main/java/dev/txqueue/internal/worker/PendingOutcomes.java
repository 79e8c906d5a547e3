package dev.txqueue.internal.worker;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.loop.Deadline;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.RateLimit;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.observation.Outcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/**
 * The outcomes that have yet to reach the database. Any thread adds to it; the poller's thread writes it out, and keeps
 * each entry until a write has succeeded, so a failed ack is retried and its handler is not.
 */
final class PendingOutcomes {

    /** How long an outcome may wait for company. */
    private static final long LINGER = TimeUnit.MILLISECONDS.toNanos(20);

    /** A busy queue leases again within this, and its acks then need no round trip of their own. */
    private static final long LINGER_OF_ACKS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Fewer plain outcomes than this would only slow down the lease that they joined. */
    private static final int WORTH_CARRYING = 16;

    private static final long RETRY_BUSY = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LINGER_OF_EMPTY_LEASES = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int SETTLED_AT_ONCE = 500;

    private final Store store;
    private final HeldMessages holdings;
    private final BiConsumer<LeasedMessage, Outcome> onWritten;
    private final Queue<LeasedMessage> finished = new ConcurrentLinkedQueue<>();
    private final AtomicInteger weight = new AtomicInteger();
    private final List<LeasedMessage> acks = new ArrayList<>();
    private final Deque<LeasedMessage> others = new ArrayDeque<>();
    private final List<Long> emptied = new ArrayList<>();
    private final List<Long> retiring = new ArrayList<>();
    private final Deque<Long> abandoned = new ArrayDeque<>();
    private final Deadline due = new Deadline();

    PendingOutcomes(Store store, HeldMessages holdings, BiConsumer<LeasedMessage, Outcome> onWritten) {
        this.store = store;
        this.holdings = holdings;
        this.onWritten = onWritten;
    }

    /** Returns whether the ledger is now due sooner than it was. */
    boolean add(LeasedMessage job, boolean urgent) {
        finished.add(job);
        // The ack of a key's message lets the same round trip lease its next.
        weight.addAndGet(job.message().hasKeyOrGroup() ? WORTH_CARRYING : 1);
        return due.within(urgent ? 0 : job.settlement().isPlainAck() ? LINGER_OF_ACKS : LINGER);
    }

    long nanosUntilDue() {
        return due.nanosLeft();
    }

    /** Writes everything but the plain acks, and returns those, for the next {@link #exchange}. A few may wait. */
    List<LeasedMessage> collect(boolean everything) {
        if (!everything && weight.get() < WORTH_CARRYING && due.nanosLeft() > 0) {
            return List.of();
        }
        due.clear();
        weight.set(0);
        retiring.addAll(emptied);
        emptied.clear();
        for (LeasedMessage job = finished.poll(); job != null; job = finished.poll()) {
            if (job.isCommitted()) {
                written(job, Settler.Result.APPLIED);
            } else if (job.settlement().isPlainAck()) {
                acks.add(job);
            } else {
                others.add(job);
            }
        }
        try {
            settleOthers();
            releaseAbandoned();
        } catch (Throwable e) {
            due.within(0);
            throw e;
        }
        return acks;
    }

    /** Sends the plain acks along with these requests. */
    Optional<Exchanged> exchange(List<Leasing.Request> requests) {
        if (requests.isEmpty() && acks.isEmpty() && retiring.isEmpty()) {
            return Optional.empty();
        }
        List<LeasedMessage> acked = List.copyOf(acks);
        List<StoredMessage> messages =
                acked.stream().map(LeasedMessage::message).toList();
        acks.clear();
        Exchanged result;
        try {
            result = store.worker().call(session -> {
                long askedAt = System.nanoTime();
                Leasing.Exchange exchange = store.leasing().exchange(session, messages, retiring, requests);
                return new Exchanged(exchange, new ClockReading(exchange.now(), askedAt));
            });
        } catch (Throwable e) {
            // The slower way skips locked rows, in case one of those is what made this fail.
            others.addAll(acked);
            requests.forEach(request -> abandon(request.token()));
            due.within(0);
            throw e;
        }
        retiring.clear();
        Set<Long> fenced = result.exchange().fenced();
        acked.forEach(job ->
                written(job, fenced.contains(job.message().id()) ? Settler.Result.FENCED : Settler.Result.APPLIED));
        return Optional.of(result);
    }

    record Exchanged(Leasing.Exchange exchange, ClockReading clock) {}

    /** The answer to this lease was lost. The database may have granted it all the same. */
    void abandon(long token) {
        abandoned.add(token);
        due.within(0);
    }

    private void settleOthers() {
        for (int left = others.size(); left > 0; left -= SETTLED_AT_ONCE) {
            List<LeasedMessage> jobs =
                    others.stream().limit(Math.min(left, SETTLED_AT_ONCE)).toList();
            List<Settlement> settlements =
                    jobs.stream().map(LeasedMessage::settlement).toList();
            List<Settler.Result> results =
                    store.worker().transact(session -> store.settler().apply(session, settlements));
            List<LeasedMessage> unstarted = new ArrayList<>();
            for (Settler.Result result : results) {
                LeasedMessage job = others.removeFirst();
                if (result == Settler.Result.BUSY) {
                    others.addLast(job);
                    due.within(RETRY_BUSY);
                } else {
                    written(job, result);
                    if (result != Settler.Result.FENCED && job.settlement().startedAt() == 0) {
                        unstarted.add(job);
                    }
                }
            }
            unstarted.forEach(this::refundPermit);
        }
    }

    /** In a transaction of its own, because others lock a queue's row before its messages. */
    private void refundPermit(LeasedMessage job) {
        RateLimit rate = job.policy().rateLimit();
        if (rate != null && Throttle.isRefundable(rate)) {
            long leasedAt = job.lease().clock().micros();
            store.worker()
                    .change(session ->
                            store.throttle().refund(session, job.message().queue(), rate, leasedAt));
        }
    }

    private void releaseAbandoned() {
        while (!abandoned.isEmpty()) {
            store.worker().change(session -> store.leases().abandon(session, abandoned.getFirst()));
            abandoned.removeFirst();
        }
    }

    private void written(LeasedMessage job, Settler.Result result) {
        if (holdings.remove(job)) {
            emptied.add(job.lease().token());
            due.within(LINGER_OF_EMPTY_LEASES);
        }
        onWritten.accept(job, OutcomeRules.outcome(job.settlement().outcome(), result));
    }
}
