package dev.txqueue.internal.worker;

import dev.txqueue.DeliveryStoppedException;
import dev.txqueue.Finding;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Wakeups;
import dev.txqueue.internal.loop.HandlerThreads;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.lease.StrayNudges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** This node's workers from one start to the stop that follows. It puts them together from the store's parts. */
final class WorkerRun implements Wakeups.Listener {

    private static final Logger log = LoggerFactory.getLogger(WorkerRun.class);
    /** How long interrupted handlers get to stop, and their messages to be handed back. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    private final Wakeups wakeups;
    private final Duration shutdownTimeout;
    private final HeldMessages held;
    private final Poller poller;
    private final Sweeper sweeper;
    private final LeaseKeeper keeper;
    private final Upkeep upkeep;
    private final List<QueueWorker> workers = new ArrayList<>();
    private final ScheduledThreadPoolExecutor timers;

    WorkerRun(
            Store store,
            Deliverer deliverer,
            HandlerThreads threads,
            WorkerSettings settings,
            List<Endpoint> endpoints,
            List<Subscriptions.Declared> subscriptions) {
        wakeups = store.wakeups();
        shutdownTimeout = settings.shutdownTimeout();
        held = new HeldMessages();
        SpareConnection spare = new SpareConnection();
        PendingOutcomes pending =
                new PendingOutcomes(store.worker(), store.settler(), store.leases(), store.throttle(), held, spare);
        poller = new Poller(
                store.worker(),
                store.leases(),
                store.throttle(),
                wakeups,
                held,
                new ByteBudget(settings.maxBytes(), held),
                pending,
                this::missed);
        sweeper = new Sweeper(
                store.worker(),
                store.leasing(),
                store.leases(),
                store.cancellations(),
                poller,
                wakeups,
                spare,
                settings.pollInterval());
        Duration shortestLease = endpoints.stream()
                .map(endpoint -> endpoint.policy().leaseDuration())
                .min(Comparator.naturalOrder())
                .orElse(Sessions.DEADLINE);
        keeper = new LeaseKeeper(store.worker(), store.leasing(), store.leases(), held, shortestLease);
        upkeep = new Upkeep(
                store.side(),
                store.subscriptions(),
                store.retention(),
                store.groupLimits(),
                new StrayNudges(store.unblocker()),
                subscriptions);

        CustomizableThreadFactory timerThreads = new CustomizableThreadFactory("txqueue-timer-");
        timerThreads.setDaemon(true);
        timers = new ScheduledThreadPoolExecutor(1, timerThreads);
        timers.setRemoveOnCancelPolicy(true);

        for (Endpoint endpoint : endpoints) {
            QueueWorker worker = new QueueWorker(
                    endpoint, deliverer, pending, threads, timers, settings.transactionSlots(), poller.loop::wake);
            workers.add(worker);
            poller.serve(endpoint, worker);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it ends with the timers
    void start() {
        if (!poller.queueNames().isEmpty()) {
            wakeups.add(this);
        }
        timers.scheduleWithFixedDelay(this::watch, keeper.tick(), keeper.tick(), TimeUnit.NANOSECONDS);
        loops().forEach(Loop::start);
    }

    @Override
    public void wake(String queue, long dueAt) {
        poller.wake(queue, dueAt);
    }

    @Override
    public void missed() {
        sweeper.sweepSoon();
    }

    private List<Loop> loops() {
        return List.of(poller.loop, sweeper.loop, keeper.loop, upkeep.loop);
    }

    /** Those without which messages do not flow. */
    List<Loop> vitalLoops() {
        return List.of(poller.loop, sweeper.loop, keeper.loop);
    }

    Stream<Finding> findings() {
        return workers.stream().flatMap(worker -> worker.finding().stream());
    }

    void stopLeasing() {
        wakeups.remove(this);
        poller.stopLeasing();
        sweeper.loop.stop();
        upkeep.loop.stop();
    }

    /** Waits, then signals and interrupts. A handler that goes on regardless keeps its lease until {@link #close}. */
    void drain() throws InterruptedException {
        if (!poller.loop.join(shutdownTimeout)) {
            messages().forEach(leased -> leased.stop(DeliveryStoppedException.Reason.SHUTDOWN));
            if (!poller.loop.join(GRACE)) {
                log.warn(
                        "TxQueue still holds {} messages. They run elsewhere once their leases end.",
                        messages().count());
                return;
            }
        }
        close();
    }

    boolean isClosed() {
        return timers.isShutdown();
    }

    void close() {
        loops().forEach(Loop::stop);
        messages().forEach(leased -> leased.stop(DeliveryStoppedException.Reason.SHUTDOWN));
        timers.shutdownNow();
    }

    private void watch() {
        keeper.stopDeliveriesOfLapsedLeases();
        if (poller.loop.isStopped()) {
            close();
        }
    }

    private Stream<LeasedMessage> messages() {
        return held.leases().stream().flatMap(lease -> lease.messages().stream());
    }
}
