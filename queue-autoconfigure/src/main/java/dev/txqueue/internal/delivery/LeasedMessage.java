package dev.txqueue.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicy;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leased message on its way through this node. It reaches exactly one outcome, whoever gets there first. */
public final class LeasedMessage {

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
    private final Consumer<LeasedMessage> onFinish;

    private Phase phase = Phase.WAITING;
    private @Nullable Thread thread;
    private boolean sharesThread;
    private long startedAt;
    private volatile @Nullable Reason stopReason;
    private volatile boolean journaled;
    private @Nullable Settlement settlement;
    private boolean committed;

    /** @param handler null if this node cannot read the message */
    public LeasedMessage(
            StoredMessage message,
            Endpoint endpoint,
            @Nullable Handler handler,
            HeldLease lease,
            long receivedAt,
            Consumer<LeasedMessage> onFinish) {
        this.message = message;
        this.size = message.size();
        this.endpoint = endpoint;
        this.handler = handler;
        this.lease = lease;
        this.receivedAt = receivedAt;
        this.onFinish = onFinish;
    }

    public StoredMessage message() {
        return message;
    }

    /** The message's, kept because working it out copies the headers. */
    public long size() {
        return size;
    }

    public QueuePolicy policy() {
        return endpoint.policy();
    }

    @Nullable
    public Handler handler() {
        return handler;
    }

    public HeldLease lease() {
        return lease;
    }

    public long receivedAt() {
        return receivedAt;
    }

    /** A message that must not start twice, or that may be what makes its batch time out, runs alone. */
    public int batchSize() {
        boolean alone = message.atMostOnce() || (message.attempts() > 0 && policy().timeout() != null);
        return handler == null || alone ? 1 : Math.max(1, handler.batchSize());
    }

    /** Whether it has been in a call on this node, as part of a batch that failed. */
    synchronized boolean hasStarted() {
        return startedAt != 0;
    }

    /** Ties the message to the calling thread. */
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

    /** Returns false if the message has timed out, so that its transaction must not commit. */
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

    public synchronized boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    /** Tells the handler, if it runs or is yet to. The first reason stands. */
    public synchronized void stop(Reason reason) {
        if (stopReason == null) {
            stopReason = reason;
            interrupt(reason);
        }
    }

    /** Fails the attempt without waiting for the handler, which keeps its thread. Returns false if it is too late. */
    boolean timeOut(DeliveryOutcome outcome) {
        synchronized (this) {
            if (phase != Phase.RUNNING || thread == null) {
                return false;
            }
            stop(Reason.TIMEOUT);
            decide(outcome, false);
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

    DeliveryOutcome.Ack ack(@Nullable Encoded reply) {
        return OutcomeRules.ack(message, policy(), reply, journaled);
    }

    synchronized Settlement settlementFor(DeliveryOutcome outcome) {
        return new Settlement(message, startedAt, outcome);
    }

    /** Returns false if the message had an outcome already. */
    public boolean finish(DeliveryOutcome outcome) {
        return finish(outcome, false);
    }

    /** The call failed before it reached the handler, so even an at-most-once message may still start. */
    void finishUnstarted(DeliveryOutcome outcome) {
        synchronized (this) {
            startedAt = message.atMostOnce() ? 0 : startedAt;
        }
        finish(outcome);
    }

    /** Its listener's transaction has written the ack. */
    void finishCommitted() {
        finish(ack(null), true);
    }

    public synchronized Settlement settlement() {
        return requireNonNull(settlement);
    }

    public synchronized boolean isCommitted() {
        return committed;
    }

    private boolean finish(DeliveryOutcome outcome, boolean written) {
        synchronized (this) {
            if (phase == Phase.FINISHED) {
                return false;
            }
            decide(outcome, written);
        }
        onFinish.accept(this);
        return true;
    }

    private void decide(DeliveryOutcome outcome, boolean written) {
        phase = Phase.FINISHED;
        settlement = settlementFor(outcome);
        committed = written;
    }

    /** Cancelling one message does not interrupt the rest of its batch. */
    private void interrupt(Reason reason) {
        if (thread != null && !(sharesThread && reason == Reason.CANCELLED)) {
            thread.interrupt();
        }
    }
}
