package dev.txqueue.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.Engine;
import dev.txqueue.internal.delivery.HeldLease;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.loop.Loop;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.springframework.dao.DataAccessException;

/** The one thread that leases for all of this node's queues and writes their outcomes, mostly in one round trip. */
final class Poller {

    final Loop loop = new Loop("poller", this::poll);

    private final Engine engine;
    private final Store store;
    private final HeldMessages holdings;
    private final PendingOutcomes ledger;
    private final Runnable onActivity;
    private final SortedMap<String, ServedQueue> queues = new TreeMap<>();
    private volatile ClockReading clock = new ClockReading(0, System.nanoTime());
    private volatile boolean leasing = true;

    Poller(Engine engine, HeldMessages holdings, Runnable onActivity) {
        this.engine = engine;
        this.store = engine.store();
        this.holdings = holdings;
        this.onActivity = onActivity;
        this.ledger = new PendingOutcomes(store, holdings, this::written);
    }

    /** Call this before the loop starts. */
    void serve(Endpoint endpoint, QueueWorker worker) {
        queues.put(
                endpoint.queue(),
                new ServedQueue(endpoint, worker, engine.meters().of(endpoint.queue())));
    }

    List<String> queueNames() {
        return List.copyOf(queues.keySet());
    }

    void wake(String name, long dueAt) {
        ServedQueue queue = queues.get(name);
        if (queue != null && queue.cursor.wake(dueAt)) {
            loop.wake();
        }
    }

    void found(List<Leasing.Head> heads, ClockReading reading) {
        clock = reading;
        heads.forEach(head -> queue(head.queue()).cursor.found(head));
        loop.wake();
    }

    /** Looks at every queue from where its cursor stands. */
    void pollAll() {
        queues.values().forEach(queue -> queue.cursor.expect(0));
        loop.wake();
    }

    /** From now on it only hands back and writes outcomes, and it ends once nothing is held. */
    void stopLeasing() {
        leasing = false;
        loop.wake();
    }

    private long poll() {
        boolean draining = !leasing;
        long wait = Loop.UNTIL_WOKEN;
        for (ServedQueue queue : queues.values()) {
            wait = Math.min(wait, queue.worker.handBack(draining ? 0 : QueueWorker.MAX_WAIT));
            wait = Math.min(wait, queue.worker.reinforce());
            if (!draining && wants(queue)) {
                wait = Math.min(wait, clock.nanosUntil(queue.dueAt(!holdings.hasSuspect())));
            }
        }
        wait = Math.min(wait, ledger.nanosUntilDue());
        boolean drained = draining && holdings.leases().isEmpty();
        if (wait > 0 && !drained) {
            return wait;
        }
        for (LeasedMessage acked : ledger.collect(draining)) {
            if (acked.message().hasKeyOrGroup()) {
                queue(acked.message().queue()).cursor.expect(0);
            }
        }
        try {
            exchange();
            leaseThrottled();
        } catch (RuntimeException e) {
            // With nothing due, the next round would pass for a recovery, in the log and in the health check.
            pollAll();
            throw e;
        }
        if (drained) {
            loop.stop();
        }
        return 0;
    }

    private boolean wants(ServedQueue queue) {
        return leasing && queue.worker.demand() > 0 && holdings.hasRoomFor(queue.endpoint.queue());
    }

    private List<ServedQueue> due(boolean throttled) {
        long now = clock.now();
        return queues.values().stream()
                .filter(queue -> queue.endpoint.policy().isThrottled() == throttled)
                .filter(queue -> queue.dueAt(!holdings.hasSuspect()) <= now && wants(queue))
                .toList();
    }

    private void exchange() {
        List<ServedQueue> due = due(false);
        List<Leasing.Request> requests = new ArrayList<>(due.size());
        boolean suspectAllowed = !holdings.hasSuspect();
        for (ServedQueue queue : due) {
            Leasing.Request request = request(queue, holdings.freeBytes() / due.size(), suspectAllowed);
            suspectAllowed &= !request.withSuspect();
            requests.add(request);
        }
        ledger.exchange(requests).ifPresent(result -> {
            clock = result.clock();
            result.exchange().grants().forEach(grant -> accept(grant, result.clock()));
        });
    }

    private void leaseThrottled() {
        for (ServedQueue queue : due(true)) {
            Leasing.Request request = request(queue, holdings.freeBytes(), !holdings.hasSuspect());
            long askedAt = System.nanoTime();
            try {
                Throttle.Result result =
                        store.worker().transact(session -> store.throttle().lease(session, request));
                queue.rateFreeAt = result.rateFreeAt();
                queue.recheckAt = result.recheckAt();
                accept(result.grant(), new ClockReading(result.now(), askedAt));
            } catch (DataAccessException e) {
                ledger.abandon(request.token());
                throw e;
            }
        }
    }

    private Leasing.Request request(ServedQueue queue, long bytes, boolean suspectAllowed) {
        QueuePolicy policy = queue.endpoint.policy();
        return new Leasing.Request(
                queue.endpoint.queue(),
                store.leases().newToken(),
                policy,
                Micros.of(policy.leaseDuration()),
                queue.worker.demand(),
                Math.max(1, bytes),
                queue.cursor.take(),
                suspectAllowed && queue.cursor.hasSuspect(clock.now()));
    }

    private void accept(Leasing.Grant grant, ClockReading reading) {
        ServedQueue queue = queue(grant.request().queue());
        Endpoint endpoint = queue.endpoint;
        queue.cursor.advance(grant, reading.micros());
        if (grant.nudges().unblocked() > grant.messages().size()) {
            store.wakeups().broadcast(endpoint.queue(), reading.micros());
        }
        if (!grant.messages().isEmpty()) {
            HeldLease lease =
                    new HeldLease(grant.request().token(), endpoint.policy().leaseDuration(), reading);
            long receivedAt = System.nanoTime();
            Consumer<LeasedMessage> onFinish = job -> finished(queue, job);
            List<LeasedMessage> jobs = grant.messages().stream()
                    .map(message -> new LeasedMessage(
                            message, endpoint, engine.handlerFor(endpoint, message), lease, receivedAt, onFinish))
                    .toList();
            holdings.add(lease, jobs);
            queue.worker.accept(jobs);
        }
        if (!grant.messages().isEmpty() || grant.nudges().read() > 0) {
            onActivity.run();
        }
    }

    private void finished(ServedQueue queue, LeasedMessage job) {
        if (ledger.add(job, queue.isAwaited(job.message()))) {
            loop.wake();
        }
    }

    private void written(LeasedMessage job, Outcome outcome) {
        ServedQueue queue = queue(job.message().queue());
        queue.meters.handled(outcome);
        queue.recheckAt = 0;
    }

    private ServedQueue queue(String name) {
        return requireNonNull(queues.get(name));
    }
}
