package dev.txqueue.internal.delivery;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.springframework.util.Assert;

/** Delivers leased messages and writes their outcomes, all on the calling thread. The test kit works with it. */
public final class InlineWorker implements AutoCloseable {

    /** Nothing renews these leases and nothing competes for them, so a breakpoint must not end one. */
    private static final Duration HELD_FOR = Duration.ofDays(365);

    /** An outcome that has been written. */
    public record Settled(Settlement settlement, Outcome tag) {}

    private final Engine engine;
    private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();
    private final Map<String, Deliverer> deliverers = new HashMap<>();

    public InlineWorker(Engine engine) {
        this.engine = engine;
    }

    /**
     * Returns once every message has its outcome in the database.
     *
     * @param leased messages of one lease
     * @param now the database's time when it granted that lease
     */
    public List<Settled> deliver(Endpoint endpoint, List<StoredMessage> leased, long now) {
        Deliverer deliverer = deliverers.computeIfAbsent(endpoint.queue(), it -> new Deliverer(engine, it, timers));
        long receivedAt = System.nanoTime();
        HeldLease lease = new HeldLease(leased.get(0).token(), HELD_FOR, new ClockReading(now, receivedAt));
        List<LeasedMessage> waiting = new ArrayList<>();
        for (StoredMessage message : leased) {
            waiting.add(new LeasedMessage(
                    message, endpoint, engine.handlerFor(endpoint, message), lease, receivedAt, job -> {}));
        }
        List<Settled> settled = new ArrayList<>();
        while (!waiting.isEmpty()) {
            LeasedMessage first = waiting.get(0);
            List<LeasedMessage> call = waiting.stream()
                    .filter(job -> job == first || (job.handler() == first.handler() && job.batchSize() > 1))
                    .limit(first.batchSize())
                    .toList();
            waiting.removeAll(call);
            deliverer.deliver(call);
            call.forEach(job -> settled.add(settle(job)));
        }
        return settled;
    }

    @Override
    public void close() {
        timers.shutdownNow();
    }

    private Settled settle(LeasedMessage job) {
        Store store = engine.store();
        Settlement settlement = job.settlement();
        Settler.Result result = job.isCommitted()
                ? Settler.Result.APPLIED
                : store.side()
                        .transact(session -> store.settler().apply(session, List.of(settlement)))
                        .get(0);
        Assert.state(
                result != Settler.Result.BUSY,
                () -> "Another transaction has locked message " + job.message().id());
        Outcome tag = OutcomeRules.outcome(settlement.outcome(), result);
        engine.meters().of(job.message().queue()).handled(tag);
        return new Settled(settlement, tag);
    }
}
