package dev.txqueue.internal.delivery;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeliveryStoppedException.Reason;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.handler.UnavailableException;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.policy.QueuePolicy;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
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

    private final QueuePolicy policy;
    private final @Nullable Handler handler;
    private final HeldLease lease;
    private final long receivedAt;

    private Phase phase = Phase.WAITING;
    private @Nullable Thread thread;
    private boolean sharesThread;
    private long startedAt;
    private volatile @Nullable Reason stopReason;
    private volatile boolean journaled;
    private volatile @Nullable DeliveryOutcome decided;

    /** @param handler null if this node cannot read the message */
    LeasedMessage(
            StoredMessage message, QueuePolicy policy, @Nullable Handler handler, HeldLease lease, long receivedAt) {
        this.message = message;
        this.policy = policy;
        this.handler = handler;
        this.lease = lease;
        this.receivedAt = receivedAt;
    }

    /** Removes the first message, and as many others as can share a call with it. */
    public static List<LeasedMessage> takeCall(Deque<LeasedMessage> waiting) {
        LeasedMessage first = waiting.removeFirst();
        if (first.batchSize() == 1) {
            return List.of(first);
        }
        List<LeasedMessage> call = new ArrayList<>(List.of(first));
        for (Iterator<LeasedMessage> rest = waiting.iterator(); rest.hasNext() && call.size() < first.batchSize(); ) {
            LeasedMessage next = rest.next();
            if (next.handler == first.handler && next.batchSize() > 1) {
                call.add(next);
                rest.remove();
            }
        }
        return call;
    }

    public StoredMessage message() {
        return message;
    }

    public QueuePolicy policy() {
        return policy;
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
    private int batchSize() {
        boolean alone = message.atMostOnce() || (message.attempts() > 0 && policy().timeout() != null);
        return handler == null || alone ? 1 : Math.max(1, handler.batchSize());
    }

    /** Whether it has been in a call on this node, as part of a batch that failed. */
    public synchronized boolean hasStarted() {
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

    /** Fails the attempt without waiting for the handler, which keeps its thread. Empty if it is too late. */
    synchronized Optional<Finished> timeOut(DeliveryOutcome outcome) {
        if (phase != Phase.RUNNING || thread == null) {
            return Optional.empty();
        }
        stop(Reason.TIMEOUT);
        return finish(outcome);
    }

    public @Nullable Reason stopReason() {
        return stopReason;
    }

    /** Returns whether it may have had a journal before. */
    public boolean wroteJournal() {
        boolean before = journaled || message.mayHaveJournal();
        journaled = true;
        return before;
    }

    /** What comes of it if its handler throws this now. */
    public DeliveryOutcome outcomeOf(Throwable error) {
        Reason stopped = stopReason;
        return stopped != null || error instanceof UnavailableException
                ? OutcomeRules.stopped(stopped)
                : OutcomeRules.threw(
                        message,
                        policy,
                        requireNonNull(handler).noRetryFor(),
                        error,
                        lease.clock().now());
    }

    /** Gives it this outcome when its call ends, whatever the handler or an interceptor then returns or throws. */
    public void decide(@Nullable DeliveryOutcome outcome) {
        decided = outcome;
    }

    @Nullable
    DeliveryOutcome decided() {
        return decided;
    }

    DeliveryOutcome.Ack ack(@Nullable Encoded reply) {
        return OutcomeRules.ack(message, policy(), reply, journaled);
    }

    synchronized Settlement settlementFor(DeliveryOutcome outcome) {
        return new Settlement(message, startedAt, outcome);
    }

    /** Empty if the message had an outcome already. */
    public Optional<Finished> finish(DeliveryOutcome outcome) {
        return finish(outcome, false);
    }

    synchronized Optional<Finished> finish(DeliveryOutcome outcome, boolean committed) {
        if (phase == Phase.FINISHED) {
            return Optional.empty();
        }
        phase = Phase.FINISHED;
        return Optional.of(new Finished(this, settlementFor(outcome), committed));
    }

    /** The call failed before it reached the handler, so even an at-most-once message may still start. */
    synchronized void neverStarted() {
        startedAt = message.atMostOnce() ? 0 : startedAt;
    }

    /** Cancelling one message does not interrupt the rest of its batch. */
    private void interrupt(Reason reason) {
        if (thread != null && !(sharesThread && reason == Reason.CANCELLED)) {
            thread.interrupt();
        }
    }
}
