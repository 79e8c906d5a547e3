package dev.txqueue.internal.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Lets the writes of different threads share a commit. One thread at a time writes, for all that wait. */
public final class GroupCommit<T, R> {

    /** Writes a group in one commit, and returns a result for each of its items. It must wait for no item's lock. */
    @FunctionalInterface
    public interface Writer<T, R> {

        /** @param group to be asked once and as late as can be, since more join meanwhile */
        List<R> write(Supplier<List<T>> group);
    }

    /** A larger item would hold up the others. */
    private static final int MAX_SHARED_BYTES = 64 << 10;

    private static final Logger log = LoggerFactory.getLogger(GroupCommit.class);

    private final class Waiter {
        final T item;

        /** No future, whose wait would run a fork-join pool's other tasks while it may be this thread's turn. */
        final Semaphore woken = new Semaphore(0);

        boolean isNext;

        @Nullable
        R result;

        Waiter(T item) {
            this.item = item;
        }
    }

    private final Writer<T, R> writer;
    private final List<Waiter> waiting = new ArrayList<>();
    private boolean writing;

    public GroupCommit(Writer<T, R> writer) {
        this.writer = writer;
    }

    /**
     * Returns the item's result once its group has committed. Without one the caller must write it alone, so that one bad
     * item fails no other, and allow for a group that did commit and lost only the answer.
     */
    public Optional<R> share(T item, long bytes) {
        if (bytes > MAX_SHARED_BYTES) {
            return Optional.empty();
        }
        Waiter own = new Waiter(item);
        join(own);
        own.woken.acquireUninterruptibly();
        if (own.isNext) {
            write();
        }
        return Optional.ofNullable(own.result);
    }

    private void write() {
        List<Waiter> group = new ArrayList<>();
        try {
            List<R> results = writer.write(() -> {
                takeWaiting(group);
                return group.stream().map(waiter -> waiter.item).toList();
            });
            for (int i = 0; i < group.size(); i++) {
                group.get(i).result = results.get(i);
            }
        } catch (DataAccessException e) {
            log.debug("{} writes could not share a commit", group.size(), e);
        } finally {
            if (group.isEmpty()) {
                takeWaiting(group);
            }
            passOn();
            group.forEach(waiter -> waiter.woken.release());
        }
    }

    private synchronized void join(Waiter waiter) {
        waiting.add(waiter);
        if (!writing) {
            passOn();
        }
    }

    private synchronized void takeWaiting(List<Waiter> group) {
        group.addAll(waiting);
        waiting.clear();
    }

    private synchronized void passOn() {
        writing = !waiting.isEmpty();
        if (writing) {
            waiting.get(0).isNext = true;
            waiting.get(0).woken.release();
        }
    }
}
