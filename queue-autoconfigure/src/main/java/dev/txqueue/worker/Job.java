package dev.txqueue.worker;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.payload.Encoded;
import dev.txqueue.policy.QueuePolicy;
import dev.txqueue.store.Settlement;
import dev.txqueue.store.StoredMessage;
import dev.txqueue.store.Verdict;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leased message on its way through this node. It reaches exactly one verdict, whoever gets there first. */
final class Job {

    private enum Phase {
        WAITING,
        RUNNING,
        /** Its transaction is acking, and can no longer be stopped. */
        COMMITTING,
        FINISHED
    }

    private final StoredMessage message;
    private final long size;
    private final Endpoint endpoint;
    private final @Nullable Handler handler;
    private final HeldLease lease;
    private final long receivedAt;
    private final Consumer<Job> onFinish;

    private Phase phase = Phase.WAITING;
    private @Nullable Thread thread;
    private boolean sharesThread;
    private long startedAt;
    private volatile @Nullable Reason stopReason;
    private volatile boolean journaled;
    private @Nullable Settlement settlement;
    private boolean committed;

    /** @param handler null if this node cannot read the message */
    Job(
            StoredMessage message,
            Endpoint endpoint,
            @Nullable Handler handler,
            HeldLease lease,
            long receivedAt,
            Consumer<Job> onFinish) {
        this.message = message;
        this.size = message.size();
        this.endpoint = endpoint;
        this.handler = handler;
        this.lease = lease;
        this.receivedAt = receivedAt;
        this.onFinish = onFinish;
    }

    StoredMessage message() {
        return message;
    }

    /** The message's, kept because working it out copies the headers. */
    long size() {
        return size;
    }

    QueuePolicy policy() {
        return endpoint.policy();
    }

    @Nullable
    Handler handler() {
        return handler;
    }

    HeldLease lease() {
        return lease;
    }

    long receivedAt() {
        return receivedAt;
    }

    /** A message that must not start twice, or that may be what makes its batch time out, runs alone. */
    int batchSize() {
        boolean alone = message.atMostOnce() || (message.attempts() > 0 && policy().timeout() != null);
        return handler == null || alone ? 1 : Math.max(1, handler.batchSize());
    }

    /** Whether it has been in a call on this node, as part of a batch that failed. */
    synchronized boolean hasStarted() {
        return startedAt != 0;
    }

    /** Ties the job to the calling thread. */
    synchronized void start(long now, boolean inBatch) {
        if (phase != Phase.FINISHED) {
            phase = Phase.RUNNING;
            thread = Thread.currentThread();
            sharesThread = inBatch;
            startedAt = now;
            if (stopReason != null) {
                interrupt(stopReason);
            }
        }
    }

    /** The thread on which its handler still runs. */
    synchronized @Nullable Thread thread() {
        return thread;
    }

    /** After this, no stop interrupts the thread. */
    synchronized void leaveThread() {
        thread = null;
    }

    /** Returns false if the job has timed out, so that its transaction must not commit. */
    synchronized boolean beginCommit() {
        if (phase == Phase.FINISHED) {
            return false;
        }
        phase = Phase.COMMITTING;
        thread = null;
        return true;
    }

    synchronized boolean isFinished() {
        return phase == Phase.FINISHED;
    }

    synchronized boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    /** Tells the handler, if it runs or is yet to. The first reason stands. */
    synchronized void stop(Reason reason) {
        if (stopReason == null) {
            stopReason = reason;
            interrupt(reason);
        }
    }

    /** Fails the attempt without waiting for the handler, which keeps its thread. Returns false if it is too late. */
    boolean timeOut(Verdict verdict) {
        synchronized (this) {
            if (phase != Phase.RUNNING || thread == null) {
                return false;
            }
            stop(Reason.TIMEOUT);
            decide(verdict, false);
        }
        onFinish.accept(this);
        return true;
    }

    @Nullable
    Reason stopReason() {
        return stopReason;
    }

    void wroteJournal() {
        journaled = true;
    }

    Verdict.Ack ack(@Nullable Encoded reply) {
        return Verdicts.ack(message, policy(), reply, journaled);
    }

    synchronized Settlement settlementFor(Verdict verdict) {
        return new Settlement(message, startedAt, verdict);
    }

    /** Returns false if the job had a verdict already. */
    boolean finish(Verdict verdict) {
        return finish(verdict, false);
    }

    /** The call failed before it reached the handler, so even an at-most-once message may still start. */
    void finishUnstarted(Verdict verdict) {
        synchronized (this) {
            startedAt = message.atMostOnce() ? 0 : startedAt;
        }
        finish(verdict);
    }

    /** Its listener's transaction has written the ack. */
    void finishCommitted() {
        finish(ack(null), true);
    }

    synchronized Settlement settlement() {
        return requireNonNull(settlement);
    }

    synchronized boolean isCommitted() {
        return committed;
    }

    private boolean finish(Verdict verdict, boolean written) {
        synchronized (this) {
            if (phase == Phase.FINISHED) {
                return false;
            }
            decide(verdict, written);
        }
        onFinish.accept(this);
        return true;
    }

    private void decide(Verdict verdict, boolean written) {
        phase = Phase.FINISHED;
        settlement = settlementFor(verdict);
        committed = written;
    }

    /** Cancelling one message does not interrupt the rest of its batch. */
    private void interrupt(Reason reason) {
        if (thread != null && !(sharesThread && reason == Reason.CANCELLED)) {
            thread.interrupt();
        }
    }
}
