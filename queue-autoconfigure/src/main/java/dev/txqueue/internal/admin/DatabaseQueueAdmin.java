package dev.txqueue.internal.admin;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.DeadLetterGroups;
import dev.txqueue.HeldKey;
import dev.txqueue.LimitedGroup;
import dev.txqueue.Limits;
import dev.txqueue.MessageDetails;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessagePage;
import dev.txqueue.MessageState;
import dev.txqueue.NodeSummary;
import dev.txqueue.QueueAdmin;
import dev.txqueue.QueueStats;
import dev.txqueue.QueueSummary;
import dev.txqueue.ScheduleSummary;
import dev.txqueue.SendResult;
import dev.txqueue.Subscription;
import dev.txqueue.Throughput;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.admin.BatchResult;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.MessageScan;
import dev.txqueue.internal.store.admin.ScanPlace;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The {@link QueueAdmin} bean. */
public final class DatabaseQueueAdmin implements QueueAdmin {

    /** Exact counts of millions of messages take a while. */
    private static final Duration DEADLINE = Duration.ofMinutes(1);

    private final Store store;

    private final DepthSampler sampler;
    private final Sessions sessions;
    private final Overview overview;
    private final Browser browser;
    private final BulkActions bulk;

    public DatabaseQueueAdmin(Store store, DepthSampler sampler) {
        this.store = store;

        this.sampler = sampler;
        this.sessions = store.side().within(DEADLINE);
        this.overview = new Overview(store, sampler);
        this.browser = new Browser(sessions);
        this.bulk =
                new BulkActions(sessions, store.inspection(), store.deadLetters(), store.purges(), store.unblocker());
    }

    @Override
    public List<QueueSummary> queues() {
        return overview.queues();
    }

    @Override
    public QueueStats stats(String queue) {
        checkQueue(queue);
        return sessions.transact(session -> store.inspection().stats(session, queue, Integer.MAX_VALUE));
    }

    @Override
    public List<DeadLetter> deadLetters(String queue, int limit) {
        MessageScan scan = MessageScan.quickest(lettersOf(queue));
        checkLimit(limit, Integer.MAX_VALUE);
        return sessions.transact(session -> scan.read(session, ScanPlace.START, limit).hits().stream()
                .flatMap(hit ->
                        store.inspection().deadLetter(session, hit.message().id()).stream())
                .map(Inspection.Letter::letter)
                .toList());
    }

    @Override
    public DeadLetterGroups deadLetterGroups(String queue) {
        return browser.groups(queue);
    }

    @Override
    public List<HeldKey> heldKeys(String queue, int limit) {
        checkQueue(queue);
        checkLimit(limit, MessagePage.LONGEST);
        return sessions.transact(session -> store.inspection().heldKeys(session, queue, limit));
    }

    @Override
    public MessagePage browse(MessageFilter filter, @Nullable String cursor, int limit) {
        checkLimit(limit, MessagePage.LONGEST);
        return browser.page(filter, cursor, limit);
    }

    @Override
    public Optional<MessageDetails> find(long id) {
        return sessions.transact(session -> store.inspection().find(session, id));
    }

    @Override
    public boolean redrive(long id) {
        return change(session -> BatchResult.waitingFor(session, id, false, store.deadLetters()::redrive) > 0);
    }

    @Override
    public long redriveAll(String queue) {
        return redriveMatching(lettersOf(queue));
    }

    @Override
    public long redriveMatching(MessageFilter filter) {
        return changingDepths(() -> bulk.redrive(filter));
    }

    @Override
    public boolean discard(long id) {
        return change(session -> BatchResult.waitingFor(session, id, false, store.deadLetters()::discard) > 0);
    }

    @Override
    public long discardAll(String queue) {
        return purgeMatching(lettersOf(queue));
    }

    @Override
    public boolean runNow(long id) {
        return change(session -> {
            Optional<MessageRow> delayed =
                    MessageRows.lock(session, id).filter(row -> row.isWaiting() && row.dueAt() > session.now());
            delayed.ifPresent(row -> store.transitions().runNow(session, row));
            return delayed.isPresent();
        });
    }

    @Override
    public long purge(String queue) {
        return purgeMatching(MessageFilter.inQueue(queue)
                .withState(MessageState.READY, MessageState.SCHEDULED, MessageState.BLOCKED));
    }

    @Override
    public long purgeMatching(MessageFilter filter) {
        return changingDepths(() -> bulk.purge(filter));
    }

    @Override
    public CancelResult cancel(long id) {
        return change(session -> store.cancellations().cancel(session, id));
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
    public void pauseGroup(String queue, String group) {
        pauseGroupUntil(queue, group, now -> Long.MAX_VALUE);
    }

    @Override
    public void pauseGroup(String queue, String group, Duration duration) {
        long micros = Micros.of(Limits.positiveDuration("duration", duration));
        pauseGroupUntil(queue, group, now -> now + micros);
    }

    @Override
    public void resumeGroup(String queue, String group) {
        pauseGroupUntil(queue, group, now -> 0);
    }

    @Override
    public List<LimitedGroup> limitedGroups(String queue, @Nullable String after, int limit) {
        checkQueue(queue);
        checkLimit(limit, MessagePage.LONGEST);
        String from = after == null ? "" : Limits.key("after", after);
        return sessions.transact(session -> store.groupLimits().list(session, queue, from, limit).stream()
                .map(it -> {
                    boolean paused = it.pausedUntil() > session.now();
                    return new LimitedGroup(
                            queue,
                            it.group(),
                            paused,
                            paused && it.pausedUntil() != Long.MAX_VALUE ? Micros.toInstant(it.pausedUntil()) : null,
                            it.rateSpent() > session.now() ? Micros.toInstant(it.rateSpent()) : null);
                })
                .toList());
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

    @Override
    public List<ScheduleSummary> schedules() {
        return overview.schedules();
    }

    @Override
    public Optional<SendResult> runSchedule(String queue) {
        checkQueue(queue);
        return change(session -> Ticker.tickNow(store, session, queue));
    }

    @Override
    public List<NodeSummary> nodes() {
        return sessions.call(store.heartbeats()::liveNodes);
    }

    @Override
    public List<Throughput> throughput(Duration window) {
        return series(Heartbeats.ALL_QUEUES, window);
    }

    @Override
    public List<Throughput> throughput(String queue, Duration window) {
        checkQueue(queue);
        return series(queue, window);
    }

    private void pauseGroupUntil(String queue, String group, LongUnaryOperator fromNow) {
        checkQueue(queue);
        Limits.key("group", group);
        sessions.change(
                session -> store.groupLimits().pauseUntil(session, queue, group, fromNow.applyAsLong(session.now())));
        sampler.outdate();
    }

    private List<Throughput> series(String queue, Duration window) {
        Assert.isTrue(
                Limits.positiveDuration("window", window).compareTo(Throughput.KEPT) <= 0,
                () -> "window must be at most an hour, but is " + window);
        return sessions.transact(session -> store.heartbeats().throughput(session, queue, window));
    }

    private <T> T change(Function<Session, T> work) {
        return changingDepths(() -> sessions.transact(work));
    }

    /** An operator expects the next {@link #queues} to show what they have just done. */
    private <T> T changingDepths(Supplier<T> work) {
        try {
            return work.get();
        } finally {
            sampler.outdate();
        }
    }

    private static MessageFilter lettersOf(String queue) {
        return MessageFilter.inQueue(queue).withState(MessageState.DEAD);
    }

    private static void checkLimit(int limit, int most) {
        Assert.isTrue(limit > 0, () -> "limit must be positive, but is " + limit);
        Assert.isTrue(limit <= most, () -> "limit must be at most " + most + ", but is " + limit);
    }

    /** TxQueue's own queues have longer names than an application may give. */
    private static void checkQueue(String queue) {
        Limits.key("The queue's name", queue);
    }
}
