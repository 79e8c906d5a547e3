package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.Handler;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.OutcomeRules;
import dev.txqueue.internal.loop.HandlerThreads;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.message.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** One queue's buffer on this node, and the runners that empty it. A runner exists only while there is work. */
final class QueueWorker {

    /** Well inside the 250 ms that are promised, since handing back takes a round trip. */
    static final long MAX_WAIT = TimeUnit.MILLISECONDS.toNanos(200);

    /** A large lease gets just the runners that can finish it in this time. More would crowd out the poller. */
    private static final long SHORT_HANDED = TimeUnit.MILLISECONDS.toNanos(25);

    private final Endpoint endpoint;
    private final Deliverer deliverer;
    private final HandlerThreads threads;
    private final Semaphore transactionSlots;
    private final Runnable wakePoller;
    private final int slots;
    private final int perSlot;
    private final Prefetch prefetch;
    private final Deque<LeasedMessage> buffer = new ArrayDeque<>();
    private int runners;
    private long restingUntil = System.nanoTime();

    QueueWorker(
            Endpoint endpoint,
            Deliverer deliverer,
            HandlerThreads threads,
            Semaphore transactionSlots,
            Runnable wakePoller) {
        this.endpoint = endpoint;
        this.deliverer = deliverer;
        this.threads = threads;
        this.transactionSlots = transactionSlots;
        this.wakePoller = wakePoller;
        boolean allTransactional = endpoint.handlers().stream().allMatch(Handler::isTransactional);
        int concurrency = endpoint.policy().concurrency();
        this.slots = allTransactional ? Math.min(concurrency, transactionSlots.availablePermits()) : concurrency;
        this.perSlot = Math.max(
                1,
                endpoint.handlers().stream().mapToInt(Handler::batchSize).min().orElse(1));
        this.prefetch = new Prefetch(slots);
    }

    /** How many messages to lease now. */
    synchronized int demand() {
        if (buffer.size() > prefetch.size() / 2 || System.nanoTime() - restingUntil < 0 || !isAvailable()) {
            return 0;
        }
        long room = (long) (slots - runners) * perSlot + prefetch.size() - buffer.size();
        return (int) Math.max(0, Math.min(room, Math.max(Prefetch.MAX_LEASE, perSlot)));
    }

    synchronized boolean isBufferEmpty() {
        return buffer.isEmpty();
    }

    void accept(List<LeasedMessage> jobs) {
        int more;
        synchronized (this) {
            buffer.addAll(jobs);
            // What a throttled queue leases counts against the whole cluster, so it leases only what can start.
            if (!endpoint.policy().isThrottled()) {
                prefetch.resize();
            }
            int enough = (int) Math.min(slots, Math.ceil(prefetch.nanosFor(buffer.size()) / SHORT_HANDED));
            more = claimSlots(jobs.size() >= Prefetch.MAX_LEASE / 2 ? enough : slots);
        }
        startRunners(more);
    }

    /** Gives the free slots to messages that were not quick after all. Returns the nanoseconds until it is due again. */
    long reinforce() {
        int more;
        synchronized (this) {
            if (buffer.isEmpty() || runners == slots) {
                return Loop.UNTIL_WOKEN;
            }
            long wait = buffer.getFirst().receivedAt() + SHORT_HANDED - System.nanoTime();
            if (wait > 0) {
                return wait;
            }
            more = claimSlots(slots);
        }
        startRunners(more);
        return Loop.UNTIL_WOKEN;
    }

    private synchronized int claimSlots(int upTo) {
        int more = Math.max(0, Math.min(upTo - runners, (buffer.size() + perSlot - 1) / perSlot));
        runners += more;
        return more;
    }

    private void startRunners(int count) {
        for (int i = 0; i < count; i++) {
            startRunner();
        }
    }

    /** Hands back the messages that have waited this long, and returns the nanoseconds until it should be called again. */
    long handBack(long longestWait) {
        List<LeasedMessage> stale = new ArrayList<>(0);
        long wait;
        synchronized (this) {
            long now = System.nanoTime();
            while (!buffer.isEmpty() && now - buffer.getFirst().receivedAt() >= longestWait) {
                stale.add(buffer.removeFirst());
                prefetch.reset();
            }
            wait = !buffer.isEmpty()
                    ? buffer.getFirst().receivedAt() + longestWait - now
                    : restingUntil - now > 0 ? restingUntil - now : Loop.UNTIL_WOKEN;
        }
        release(stale);
        return isAvailable() ? wait : Math.min(wait, MAX_WAIT);
    }

    private boolean isAvailable() {
        return endpoint.handlers().stream().allMatch(Handler::isAvailable);
    }

    /** Where no thread can be had, the slot is freed, and the buffered messages go back to the queue in time. */
    private void startRunner() {
        try {
            threads.start(this::run);
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            synchronized (this) {
                runners--;
            }
            LoggerFactory.getLogger(QueueWorker.class)
                    .warn("No thread for the queue {}: {}", endpoint.queue(), e.toString());
        }
    }

    /** One runner. Returns whether its thread may be used again. */
    private boolean run() {
        List<LeasedMessage> jobs = next();
        while (!jobs.isEmpty()) {
            if (!deliver(jobs) || !threads.reuse()) {
                if (!leaveIfIdle()) {
                    startRunner();
                }
                return false;
            }
            jobs = next();
        }
        return true;
    }

    /** The next call's messages, or none, in which case the runner has given up its slot. */
    private synchronized List<LeasedMessage> next() {
        if (leaveIfIdle()) {
            return List.of();
        }
        int before = buffer.size();
        LeasedMessage first = buffer.removeFirst();
        List<LeasedMessage> jobs = first.batchSize() == 1 ? List.of(first) : batchWith(first);
        if (before > prefetch.size() / 2 && buffer.size() <= prefetch.size() / 2) {
            wakePoller.run();
        }
        return jobs;
    }

    private List<LeasedMessage> batchWith(LeasedMessage first) {
        List<LeasedMessage> jobs = new ArrayList<>(List.of(first));
        for (Iterator<LeasedMessage> waiting = buffer.iterator();
                waiting.hasNext() && jobs.size() < first.batchSize(); ) {
            LeasedMessage job = waiting.next();
            if (job.handler() == first.handler() && job.batchSize() > 1) {
                jobs.add(job);
                waiting.remove();
            }
        }
        return jobs;
    }

    private synchronized boolean leaveIfIdle() {
        if (buffer.isEmpty()) {
            runners--;
            wakePoller.run();
        }
        return buffer.isEmpty();
    }

    private boolean deliver(List<LeasedMessage> jobs) {
        LeasedMessage first = jobs.get(0);
        Handler handler = first.handler();
        boolean transactional = handler != null && handler.isTransactional();
        long patience = first.receivedAt() + MAX_WAIT - System.nanoTime();
        if (patience <= 0 || (transactional && !takeTransactionSlot(patience))) {
            release(jobs);
            return true;
        }
        long start = System.nanoTime();
        try {
            return deliverer.deliver(jobs);
        } catch (Throwable e) {
            // Most likely the heap is full. The messages must still reach an outcome, or their leases would renew for
            // ever.
            Failure failure = Failure.of(e.getClass().getName());
            jobs.forEach(job -> job.finish(OutcomeRules.failed(
                    job.message(), job.policy(), failure, job.lease().clock().now())));
            return false;
        } finally {
            if (transactional) {
                transactionSlots.release();
            }
            record(jobs.size(), System.nanoTime() - start);
        }
    }

    private synchronized void record(int messages, long nanos) {
        prefetch.record(messages, nanos);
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

    private static void release(List<LeasedMessage> jobs) {
        jobs.forEach(job -> job.finish(OutcomeRules.RELEASE));
    }
}
