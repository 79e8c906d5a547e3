package dev.txqueue.internal.send;

import dev.txqueue.RequestFailedException;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.Replies;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** This node's open requests. Nothing runs until the first one is made. */
final class Requests implements Wakeups.Listener {

    private static final int ASKED_AT_ONCE = 1000;
    private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(10);

    private record Open<T>(CompletableFuture<T> future, Class<T> type) {}

    private final Store store;
    private final Codecs codecs;
    private final long longestWait;
    private final Map<Long, Open<?>> open = new ConcurrentHashMap<>();
    private final AtomicBoolean listening = new AtomicBoolean();
    private final Loop loop = new Loop("replies", this::collect);
    private volatile long lastRequestAt;

    Requests(Store store, Codecs codecs, Duration pollInterval) {
        this.store = store;
        this.codecs = codecs;
        this.longestWait = pollInterval.toNanos();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the caller gets the future itself
    <T> CompletableFuture<T> await(long id, Class<T> replyType, Duration timeout) {
        CompletableFuture<T> future = new CompletableFuture<>();
        open.put(id, new Open<>(future, replyType));
        future.orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS).whenComplete((reply, error) -> open.remove(id));
        if (listening.compareAndSet(false, true)) {
            store.wakeups().add(this);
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

    void close() {
        store.wakeups().remove(this);
        loop.stop();
        open.values()
                .forEach(request -> request.future()
                        .completeExceptionally(
                                new RequestFailedException("The application stopped before the reply came")));
    }

    private long collect() {
        List<Long> ids = List.copyOf(open.keySet());
        for (int from = 0; from < ids.size(); from += ASKED_AT_ONCE) {
            List<Long> some = ids.subList(from, Math.min(ids.size(), from + ASKED_AT_ONCE));
            // A reply is deleted only once it has been read, so a lost answer from the database loses nothing.
            store.side().call(session -> {
                store.replies().take(session, some).forEach(this::complete);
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

    /** The caller's continuations run on another thread, where they cannot hold up other replies. */
    @SuppressWarnings({"NullAway", "FutureReturnValueIgnored"}) // a listener that returns nothing replies with null
    private <T> void complete(Open<T> request, Replies.Reply reply) {
        request.future().completeAsync(() -> {
            if (reply.failure() != null) {
                throw new RequestFailedException("Request " + reply.requestId() + " failed: " + reply.failure());
            }
            return reply.value() == null ? null : codecs.decodeAs(reply.value(), request.type());
        });
    }
}
