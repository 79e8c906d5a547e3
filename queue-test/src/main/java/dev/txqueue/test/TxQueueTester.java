package dev.txqueue.test;

import dev.txqueue.Limits;
import dev.txqueue.autoconfigure.DataSourceChoice;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.listener.Listeners;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.schedule.Ticker;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Works the queues by hand in a test that has {@link AutoConfigureTxQueue}. Whatever it does in a transaction stays in
 * that transaction. It knows only the messages that were sent since the test began.
 */
public final class TxQueueTester implements SentMessages {

    private final Deliverer deliverer;
    private final Codecs codecs;
    private final Store store;
    private final Listeners listeners;
    private final Ticker ticker;
    private final DataSourceChoice choice;
    private final KitHooks hooks;
    private final ConnectionSharing lender;
    private final AtomicBoolean draining = new AtomicBoolean();
    private volatile @Nullable Scene scene;

    TxQueueTester(
            Store store,
            Deliverer deliverer,
            Codecs codecs,
            Listeners listeners,
            Ticker ticker,
            DataSourceChoice choice,
            KitHooks hooks,
            ConnectionSharing lender) {
        this.store = store;
        this.deliverer = deliverer;
        this.codecs = codecs;
        this.listeners = listeners;
        this.ticker = ticker;
        this.choice = choice;
        this.hooks = hooks;
        this.lender = lender;
        store.transitions().addListener(this::keepReplaced);
    }

    /**
     * {@inheritDoc} Uncommitted, handled and replaced messages are among them. A publish shows as one message in each subscribed
     * queue, or under the topic's name if there is none.
     */
    @Override
    public List<SentMessage> sent() {
        return inTestsTransaction(scene().sent()::all).stream()
                .filter(message -> !message.destination().startsWith(Limits.RESERVED_PREFIX))
                .toList();
    }

    /**
     * Runs every due message through its listener on this thread, and then those that the listeners sent. A listener's
     * exception is not thrown here: it causes a retry, which waits for {@link #advance}, or a dead letter.
     *
     * <p>In a transaction, JPA's persistence context is flushed before and cleared after.
     *
     * @return the deliveries in order
     * @throws IllegalStateException if the listeners keep making more work
     */
    public List<Delivered> drain() {
        return drain(endpoints());
    }

    /** As {@link #drain()}, for one queue. */
    public List<Delivered> drain(String queue) {
        List<Endpoint> matching =
                endpoints().stream().filter(it -> it.queue().equals(queue)).toList();
        Assert.isTrue(
                !matching.isEmpty(),
                () -> "No enabled listener in this test's context serves the queue '%s'. The queues that have one: %s"
                        .formatted(
                                queue, endpoints().stream().map(Endpoint::queue).toList()));
        return drain(matching);
    }

    /**
     * Moves the queue's clock forward until the test ends. Messages past their ttl are dropped, and each schedule
     * that came due gets one tick. No listener runs before the next {@link #drain()}.
     */
    public void advance(Duration duration) {
        Scene current = scene();
        Duration total = hooks.offset().plus(Limits.duration("The time to advance by", duration));
        Limits.duration("The time that one test advances by", total);
        checkWritable("advance");
        hooks.setOffset(total);
        long now = inTestsTransaction(session -> {
            expire(session, current);
            current.scheduler().tickAll(session);
            return session.now();
        });
        current.postponed().values().removeIf(dueAt -> dueAt <= now);
    }

    /** The workflow with this id as it stands now. One that a drain has finished still has its records here. */
    public RecordedWorkflow workflow(long id) {
        Scene current = scene();
        return inTestsTransaction(session -> current.workflows().find(session, id, codecs));
    }

    /** The workflow that was last sent to the queue with this dedup key. */
    public RecordedWorkflow workflow(String queue, String dedupKey) {
        return workflow(sent(queue).stream()
                .filter(it -> dedupKey.equals(it.options().dedupKey()))
                .mapToLong(SentMessage::id)
                .max()
                .orElseThrow(() -> new IllegalArgumentException(
                        "The queue '%s' has had no message with the dedup key '%s'".formatted(queue, dedupKey))));
    }

    /**
     * Until the test ends, each workflow's method runs again from the top after every record, as it might after a crash.
     * A run that does not reach the same steps as the one before makes a dead letter that names them.
     */
    public void replayEveryStep() {
        scene();
        hooks.setReplaysEveryStep(true);
    }

    /** The time on the queue's clock: the database's, plus all that this test has advanced. */
    public Instant now() {
        return Micros.toInstant(inTestsTransaction(Session::now));
    }

    void begin(int maxFollowUps) {
        end();
        Tables tables = store.side().transact(session -> new Tables(session, hooks.tablePrefix()));
        InlineScheduler scheduler = store.side()
                .transact(session -> new InlineScheduler(session, ticker, listeners.schedules("test"), tables));
        scene = new Scene(
                tables, new SentLog(tables, codecs), new WorkflowLog(), scheduler, new HashMap<>(), maxFollowUps);
    }

    void end() {
        Scene ending = scene;
        scene = null;
        hooks.setOffset(Duration.ZERO);
        hooks.setReplaysEveryStep(false);
        if (ending != null) {
            store.side().change(ending.tables()::restore);
        }
    }

    private List<Delivered> drain(List<Endpoint> endpoints) {
        Drain drain = new Drain(store, deliverer, scene());
        checkWritable("drain");
        Assert.state(draining.compareAndSet(false, true), "drain() is running already, on this thread or another");
        try {
            store.side().change(scene().scheduler()::tickNew);
            return store.caller().isOpen() ? lender.lend(choice, () -> drain.run(endpoints)) : drain.run(endpoints);
        } finally {
            draining.set(false);
        }
    }

    /** A debounced message that a later one has replaced still counts as sent. */
    private void keepReplaced(Session session, List<Ending> endings) {
        Scene current = scene;
        for (Ending ending : endings) {
            if (current != null && ending.outcome() == Outcome.REPLACED) {
                current.sent().ended(ending.message().id());
            }
        }
    }

    private void expire(Session session, Scene current) {
        current.sent().all(session);
        List<Long> stale = current.tables().staleIds(session);
        stale.forEach(current.sent()::ended);
        store.cancellations().expire(session, stale);
    }

    private List<Endpoint> endpoints() {
        return listeners.endpoints().stream()
                .filter(it -> it.policy().enabled())
                .toList();
    }

    private <T> T inTestsTransaction(Function<Session, T> work) {
        return store.caller().isOpen() && store.caller().coversQueue()
                ? store.caller().join(work)
                : store.side().transact(work);
    }

    private void checkWritable(String method) {
        Assert.state(
                !store.caller().isOpen()
                        || (store.caller().coversQueue()
                                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()),
                () -> method + "() cannot work in a transaction that is read-only or is not on TxQueue's database");
    }

    private Scene scene() {
        Scene current = scene;
        Assert.state(
                current != null,
                "TxQueueTester works only in a test method and its @BeforeEach and @AfterEach methods. A test with"
                        + " @TestExecutionListeners of its own must merge them with the defaults.");
        return current;
    }
}
