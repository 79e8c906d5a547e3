package dev.txqueue.faults.node;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A node's two parts in a staged takeover. The former holder of a message ignores every signal to stop, and tries to
 * commit while its successor is still running. Nothing but the fence then stands in its way.
 */
public final class Takeover {

    /** Where the former holder is caught. A workflow's step has a fence of its own. */
    public enum Place {
        LISTENER,
        STEP
    }

    private static final int NOTHING = -1;

    private record Holder(
            Place place,
            CompletableFuture<Integer> caught,
            CompletableFuture<Void> released,
            CompletableFuture<Boolean> tried) {}

    private record Successor(int message, CountDownLatch arrived, CountDownLatch released) {}

    private final JdbcTemplate jdbc;
    private volatile @Nullable Holder holder;
    private volatile @Nullable Successor successor;

    Takeover(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** Every transactional delivery or step comes by here, once it has written its effects. */
    void pass(Place place, List<Job> jobs, boolean redelivered) throws InterruptedException {
        Holder former = holder;
        if (former != null
                && former.place() == place
                && !redelivered
                && former.caught().complete(jobs.get(0).message())) {
            outstay(former);
        }
        Successor next = successor;
        if (next != null && jobs.stream().anyMatch(job -> job.message() == next.message())) {
            next.arrived().countDown();
            next.released().await();
        }
    }

    /** Holds the next message that is in its first delivery, if one soon comes, and names it in the journal. */
    boolean catchHolder(Place place) {
        Holder former =
                new Holder(place, new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
        holder = former;
        int message =
                former.caught().completeOnTimeout(NOTHING, 1, TimeUnit.SECONDS).join();
        Journal.write("caught " + message);
        return message != NOTHING;
    }

    /** Waits for the end of its transaction, and says whether that was still open, and so could try to commit. */
    boolean releaseHolder() {
        Holder former = holder;
        return former != null
                && former.released().complete(null)
                && former.tried().join();
    }

    boolean expectSuccessor(int message) {
        successor = new Successor(message, new CountDownLatch(1), new CountDownLatch(1));
        return true;
    }

    boolean awaitSuccessor() throws InterruptedException {
        Successor next = successor;
        return next != null && next.arrived().await(45, TimeUnit.SECONDS);
    }

    boolean releaseSuccessor() {
        Successor next = successor;
        if (next != null) {
            next.released().countDown();
        }
        return next != null;
    }

    private void outstay(Holder former) {
        AtomicBoolean connected = new AtomicBoolean();
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                former.tried().complete(connected.get());
            }
        });
        former.released().join();
        Thread.interrupted();
        jdbc.execute("SELECT 1");
        connected.set(true);
    }
}
