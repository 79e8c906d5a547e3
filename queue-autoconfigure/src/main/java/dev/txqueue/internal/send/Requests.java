package dev.txqueue.internal.send;

import dev.txqueue.RequestFailedException;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.Replies;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** This node's open requests. Nothing runs until the first one is made. */
public final class Requests implements Wakeups.Listener, AutoCloseable {

    private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(10);

    private record Open<T>(CompletableFuture<T> future, Class<T> type) {}

    private final Sessions sessions;
    private final Wakeups wakeups;
    private final Executor threads;
    private final Codecs codecs;
    private final long longestWait;
    private final Map<Long, Open<?>> open = new ConcurrentHashMap<>();
    private final AtomicBoolean listening = new AtomicBoolean();
    private final Loop loop = new Loop("replies", this::collect);
    private volatile long lastRequestAt;

    /** @param threads for the caller's continuations, where they cannot hold up other replies */
    public Requests(Sessions sessions, Wakeups wakeups, Executor threads, Codecs codecs, Duration pollInterval) {
        this.sessions = sessions;
        this.wakeups = wakeups;
        this.threads = threads;
        this.codecs = codecs;
        this.longestWait = pollInterval.toNanos();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the caller gets the future itself
    <T> CompletableFuture<T> await(long id, Class<T> replyType, Duration timeout) {
        CompletableFuture<T> future = new CompletableFuture<>();
        open.put(id, new Open<>(future, replyType));
        // The JDK has one thread for all timeouts, on which continuations would share thread-locals.
        CompletableFuture<Boolean> timer =
                new CompletableFuture<Boolean>().completeOnTimeout(true, timeout.toNanos(), TimeUnit.NANOSECONDS);
        timer.thenRunAsync(
                () -> future.completeExceptionally(new TimeoutException("No reply came within " + timeout)), task -> {
                    if (!future.isDone()) {
                        threads.execute(task);
                    }
                });
        future.whenComplete((reply, error) -> {
            open.remove(id);
            timer.complete(false);
        });
        if (listening.compareAndSet(false, true)) {
            wakeups.add(this);
            loop.start();
        }
        lastRequestAt = System.nanoTime();
        loop.wake();
        return future;
    }

    @Override
    public void wake(String queue, long dueAt) {
        if (queue.equals(Replies.WAKEUP)) {
            loop.wake();
        }
    }

    @Override
    public void missed() {
        loop.wake();
    }

    @Override
    public void close() {
        wakeups.remove(this);
        loop.stop();
        open.values()
                .forEach(request -> request.future()
                        .completeExceptionally(
                                new RequestFailedException("The application stopped before the reply came")));
    }

    private long collect() {
        for (List<Long> ids : Sql.chunks(List.copyOf(open.keySet()))) {
            // A reply is deleted only once it has been read, so a lost answer from the database loses nothing.
            sessions.call(session -> {
                List<Replies.Reply> replies = Replies.read(session, ids);
                replies.forEach(this::complete);
                Replies.delete(
                        session, replies.stream().map(Replies.Reply::requestId).toList());
                return true;
            });
        }
        // Where no wake-up comes, the wait grows with the age of the newest request.
        long wait = Math.max(FIRST_WAIT, (System.nanoTime() - lastRequestAt) / 4);
        return open.isEmpty() ? Loop.UNTIL_WOKEN : Math.min(wait, longestWait);
    }

    private void complete(Replies.Reply reply) {
        Open<?> request = open.remove(reply.requestId());
        if (request != null) {
            complete(request, reply);
        }
    }

    @SuppressWarnings({"NullAway", "FutureReturnValueIgnored"}) // a listener that returns nothing replies with null
    private <T> void complete(Open<T> request, Replies.Reply reply) {
        request.future()
                .completeAsync(
                        () -> {
                            if (reply.failure() != null) {
                                throw new RequestFailedException(
                                        "Request " + reply.requestId() + " failed: " + reply.failure());
                            }
                            return reply.value() == null ? null : codecs.decodeAs(reply.value(), request.type());
                        },
                        threads);
    }
}
