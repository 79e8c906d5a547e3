package dev.txqueue.internal.worker;

import dev.txqueue.Finding;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.Finished;
import dev.txqueue.internal.delivery.HeldLease;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.Timeouts;
import dev.txqueue.internal.delivery.TransactionSlots;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.loop.HandlerThreads;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.policy.RateLimit;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** One queue's buffer on this node, and the runners that empty it. A runner exists only while there is work. */
final class QueueWorker {

    /** Well inside the 250 ms that are promised, since handing back takes a round trip. */
    private static final long MAX_WAIT = TimeUnit.MILLISECONDS.toNanos(200);

    /** A large lease gets just the runners that can finish it in this time. More would crowd out the poller. */
    private static final long SHORT_HANDED = TimeUnit.MILLISECONDS.toNanos(25);

    /** How many runners that are lost to abandoned handlers are replaced. Beyond that, the queue slows down and stops. */
    private static final int MAX_ABANDONED = 32;

    private final Endpoint endpoint;
    private final Deliverer deliverer;
    private final PendingOutcomes pending;
    private final HandlerThreads threads;
    private final Semaphore transactionSlots;
    private final Runnable wakePoller;
    private final Timeouts timeouts;
    private final int concurrency;
    private final int perSlot;
    private final long prefetchedWait;
    private final Prefetch prefetch;
    private final FollowerShare followerShare;
    private final Buffer buffer = new Buffer();

    /** The parts of failed batches, which come before the buffer. */
    private final Deque<List<LeasedMessage>> again = new ArrayDeque<>(0);

    private int runners;
    private long restingUntil = System.nanoTime();
    private volatile long longestWait = MAX_WAIT;

    QueueWorker(
            Endpoint endpoint,
            Deliverer deliverer,
            PendingOutcomes pending,
            HandlerThreads threads,
            ScheduledExecutorService timers,
            TransactionSlots transactionSlots,
            Runnable wakePoller) {
        this.endpoint = endpoint;
        this.deliverer = deliverer;
        this.pending = pending;
        this.threads = threads;
        this.transactionSlots = transactionSlots.free();
        this.wakePoller = wakePoller;
        this.timeouts = new Timeouts(timers, this::settle, wakePoller);
        boolean allTransactional = endpoint.handlers().stream().allMatch(Handler::isTransactional);
        int configured = endpoint.policy().concurrency();
        this.concurrency = allTransactional ? Math.min(configured, transactionSlots.count()) : configured;
        this.perSlot = Math.max(
                1,
                endpoint.handlers().stream().mapToInt(Handler::batchSize).min().orElse(1));
        this.prefetchedWait = prefetchedWait(endpoint);
        this.prefetch = new Prefetch(concurrency, prefetchedWait / 4);
        this.followerShare = new FollowerShare(endpoint.policy(), prefetch, perSlot);
    }

    /**
     * How long a message that was leased ahead of a free slot may wait for one, or zero if none may be. It would hold a place
     * that another node could use. Under a rate alone it may start as late as the rate allows, unless it needs a connection too.
     */
    private static long prefetchedWait(Endpoint endpoint) {
        QueuePolicy policy = endpoint.policy();
        if (policy.clusterConcurrency() != null || policy.groupRateLimit() != null) {
            return 0;
        }
        RateLimit rate = policy.rateLimit();
        if (rate == null) {
            return MAX_WAIT;
        }
        return endpoint.handlers().stream().anyMatch(Handler::isTransactional)
                ? 0
                : TimeUnit.MICROSECONDS.toNanos(rate.lateStartMicros());
    }

    /** How many messages to lease now. */
    synchronized int demand() {
        if (buffer.ready() > prefetch.size() / 2 || System.nanoTime() - restingUntil < 0 || !isAvailable()) {
            return 0;
        }
        long room = (long) (slots() - runners) * perSlot + prefetch.size() - buffer.size();
        return (int) Math.max(0, Math.min(room, Math.max(Prefetch.MAX_LEASE, perSlot)));
    }

    /** How many of these may be followers. */
    synchronized int followersAmong(int demand) {
        return followerShare.of(demand);
    }

    Optional<Finding> finding() {
        return timeouts.finding();
    }

    /** @param beforeStart is shown the messages before any can finish */
    void accept(Leasing.Grant grant, HeldLease lease, Consumer<List<LeasedMessage>> beforeStart) {
        List<LeasedMessage> leased = deliverer.route(endpoint, grant.all(), lease);
        beforeStart.accept(leased);
        int more;
        synchronized (this) {
            int withPlaces = grant.messages().size();
            buffer.add(leased.subList(0, withPlaces), leased.subList(withPlaces, leased.size()));
            followerShare.granted(grant);
            prefetch.resize();
            boolean prefetched = buffer.size() > (long) (slots() - runners) * perSlot;
            longestWait = prefetched && prefetchedWait > 0 ? prefetchedWait : MAX_WAIT;
            int enough = (int) Math.min(slots(), Math.ceil(prefetch.nanosFor(buffer.size()) / SHORT_HANDED));
            boolean hasTime = leased.size() >= Prefetch.MAX_LEASE / 2 && longestWait > SHORT_HANDED;
            more = claimSlots(hasTime ? enough : slots());
        }
        startRunners(more);
    }

    /** Gives the free slots to messages that were not quick after all. Returns the nanoseconds until it is due again. */
    long reinforce() {
        int more;
        synchronized (this) {
            // The rest of a batch is left to its own runner, unless that may be hanging.
            boolean stranded = !again.isEmpty() && timeouts.abandonedThreads() > 0;
            if ((buffer.ready() == 0 && !stranded) || runners >= slots()) {
                return Loop.UNTIL_WOKEN;
            }
            long wait = stranded ? 0 : buffer.oldestAt() + SHORT_HANDED - System.nanoTime();
            if (wait > 0) {
                return wait;
            }
            more = claimSlots(slots());
        }
        startRunners(more);
        return Loop.UNTIL_WOKEN;
    }

    /** Hands back the messages that have waited too long, or all. Returns the nanoseconds until it should be called again. */
    synchronized long handBack(boolean all) {
        long now = System.nanoTime();
        if (buffer.size() > 0 && (all || now - buffer.oldestAt() >= longestWait)) {
            release(buffer.removeUpTo(all ? now : now - longestWait));
            prefetch.reset();
        }
        long wait = buffer.size() > 0
                ? buffer.oldestAt() + longestWait - now
                : restingUntil - now > 0 ? restingUntil - now : Loop.UNTIL_WOKEN;
        return isAvailable() ? wait : Math.min(wait, MAX_WAIT);
    }

    private int slots() {
        return concurrency + Math.min(timeouts.abandonedThreads(), MAX_ABANDONED);
    }

    private synchronized int claimSlots(int upTo) {
        int more = Math.max(0, Math.min(upTo - runners, again.size() + (buffer.ready() + perSlot - 1) / perSlot));
        runners += more;
        return more;
    }

    private boolean isAvailable() {
        for (Handler handler : endpoint.handlers()) {
            if (!handler.isAvailable()) {
                return false;
            }
        }
        return true;
    }

    private void startRunners(int count) {
        for (int i = 0; i < count; i++) {
            startRunner();
        }
    }

    /** Where no thread can be had, the slot is freed, and the buffered messages go back to the queue in time. */
    private void startRunner() {
        try {
            threads.execute(this::run);
        } catch (OutOfMemoryError e) {
            synchronized (this) {
                runners--;
                again.forEach(this::release);
                again.clear();
            }
            LoggerFactory.getLogger(QueueWorker.class)
                    .warn("No thread for the queue {}: {}", endpoint.queue(), e.toString());
        }
    }

    private void run() {
        do {
            List<LeasedMessage> call = nextCall();
            if (call.isEmpty()) {
                return;
            }
            deliver(call);
        } while (threads.cleanCurrent());
        if (!leaveIfIdle()) {
            startRunner();
        }
    }

    /** The messages for the next call, or none, in which case the runner has given up its slot. */
    private synchronized List<LeasedMessage> nextCall() {
        if (leaveIfIdle()) {
            return List.of();
        }
        if (!again.isEmpty()) {
            return again.pop();
        }
        int before = buffer.ready();
        List<LeasedMessage> call = buffer.takeCall();
        if (before > prefetch.size() / 2 && buffer.ready() <= prefetch.size() / 2) {
            wakePoller.run();
        }
        return call;
    }

    /** One whose abandoned handler has returned at last finds its slot taken. */
    private synchronized boolean leaveIfIdle() {
        boolean leaves = (buffer.ready() == 0 && again.isEmpty()) || runners > slots();
        if (leaves) {
            runners--;
            wakePoller.run();
        }
        return leaves;
    }

    private void deliver(List<LeasedMessage> call) {
        LeasedMessage first = call.get(0);
        Handler handler = first.handler();
        boolean transactional = handler != null && handler.isTransactional();
        long patience = first.hasStarted() ? Long.MAX_VALUE : first.receivedAt() + longestWait - System.nanoTime();
        if (patience <= 0 || (transactional && !takeTransactionSlot(patience))) {
            release(call);
            return;
        }
        long start = System.nanoTime();
        Deliverer.Result result;
        try {
            result = deliverer.deliver(call, timeouts);
        } finally {
            if (transactional) {
                transactionSlots.release();
            }
        }
        synchronized (this) {
            prefetch.record(result.finished().size(), System.nanoTime() - start);
            for (int i = result.again().size() - 1; i >= 0; i--) {
                again.push(result.again().get(i));
            }
        }
        result.finished().forEach(this::settle);
    }

    /** While other queues have all the slots, this one rests between tries, so that other nodes get its messages. */
    private boolean takeTransactionSlot(long patience) {
        try {
            if (transactionSlots.tryAcquire(patience, TimeUnit.NANOSECONDS)) {
                return true;
            }
        } catch (InterruptedException strayInterrupt) {
            return false;
        }
        synchronized (this) {
            prefetch.reset();
            restingUntil = System.nanoTime() + MAX_WAIT;
        }
        return false;
    }

    private void release(List<LeasedMessage> messages) {
        messages.forEach(leased -> leased.finish(DeliveryOutcome.RELEASE).ifPresent(this::settle));
    }

    private void settle(Finished finished) {
        if (finished.settlement().message().group() != null) {
            synchronized (this) {
                buffer.handOn(finished.leased());
            }
        }
        if (pending.add(finished, isAwaited(finished.settlement()))) {
            wakePoller.run();
        }
    }

    /** Whether a caller or another message may be waiting for this one's outcome to be written. */
    private boolean isAwaited(Settlement settlement) {
        StoredMessage message = settlement.message();
        boolean holdsUpOthers = message.takesTurns()
                || settlement.outcome() instanceof DeliveryOutcome.Suspend
                || message.wantsReply()
                || message.watcher() != null
                || endpoint.policy().clusterConcurrency() != null;
        return message.isSuspect() || (holdsUpOthers && isBufferEmpty());
    }

    private synchronized boolean isBufferEmpty() {
        return buffer.size() == 0;
    }
}
