package dev.txqueue.admin;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.Limits;
import dev.txqueue.MessageDetails;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueStats;
import dev.txqueue.Subscription;
import dev.txqueue.store.Inspection;
import dev.txqueue.store.Micros;
import dev.txqueue.store.Session;
import dev.txqueue.store.Sessions;
import dev.txqueue.store.Store;
import dev.txqueue.store.Subscriptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.util.Assert;

/** The {@link QueueAdmin} bean. */
public final class DatabaseQueueAdmin implements QueueAdmin {

    /** Exact counts of millions of messages take a while. */
    private static final Duration DEADLINE = Duration.ofMinutes(1);

    private static final int BATCH = 200;

    private final Store store;
    private final Sessions sessions;

    public DatabaseQueueAdmin(Store store) {
        this.store = store;
        this.sessions = store.side().within(DEADLINE);
    }

    @Override
    public QueueStats stats(String queue) {
        checkQueue(queue);
        return sessions.transact(session -> store.inspection().stats(session, queue, Integer.MAX_VALUE));
    }

    @Override
    public List<DeadLetter> deadLetters(String queue, int limit) {
        checkQueue(queue);
        Assert.isTrue(limit > 0, () -> "limit must be positive, but is " + limit);
        return sessions.transact(session -> store.deadLetters().ids(session, queue, 0, Long.MAX_VALUE, limit).stream()
                .flatMap(id -> store.inspection().deadLetter(session, id).stream())
                .map(Inspection.Letter::letter)
                .toList());
    }

    @Override
    public Optional<MessageDetails> find(long id) {
        return sessions.transact(session -> store.inspection().find(session, id));
    }

    @Override
    public boolean redrive(long id) {
        return sessions.transact(session -> store.deadLetters().redrive(session, id));
    }

    /** In id order and in batches. A message that dies again meanwhile is not redriven a second time. */
    @Override
    public long redriveAll(String queue) {
        checkQueue(queue);
        long began = sessions.call(Session::now);
        long redriven = 0;
        List<Long> ids = deadIds(queue, 0, began);
        while (!ids.isEmpty()) {
            List<Long> batch = ids;
            redriven += sessions.transact(session -> batch.stream()
                    .filter(id -> store.deadLetters().redrive(session, id))
                    .count());
            ids = deadIds(queue, batch.get(batch.size() - 1), began);
        }
        return redriven;
    }

    @Override
    public boolean discard(long id) {
        return sessions.transact(session -> store.deadLetters().discard(session, id));
    }

    @Override
    public CancelResult cancel(long id) {
        return sessions.transact(session -> store.endings().cancel(session, id));
    }

    @Override
    public void pause(String queue) {
        checkQueue(queue);
        sessions.change(session -> store.throttle().pauseUntil(session, queue, Long.MAX_VALUE));
    }

    @Override
    public void pause(String queue, Duration duration) {
        checkQueue(queue);
        long micros = Micros.of(Limits.positiveDuration("duration", duration));
        sessions.change(session -> store.throttle().pauseUntil(session, queue, session.now() + micros));
    }

    @Override
    public void resume(String queue) {
        checkQueue(queue);
        sessions.change(session -> store.throttle().pauseUntil(session, queue, 0));
    }

    @Override
    public List<Subscription> subscriptions() {
        return sessions.call(store.subscriptions()::list);
    }

    @Override
    public boolean unsubscribe(String topic, String queue) {
        checkQueue(topic);
        checkQueue(queue);
        return sessions.transact(
                session -> store.subscriptions().remove(session, new Subscriptions.Declared(topic, queue)));
    }

    private List<Long> deadIds(String queue, long after, long diedBy) {
        return sessions.transact(session -> store.deadLetters().ids(session, queue, after, diedBy, BATCH));
    }

    /** TxQueue's own queues have longer names than an application may give. */
    private static void checkQueue(String queue) {
        Limits.key("The queue's name", queue);
    }
}
