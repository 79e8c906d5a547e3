package dev.txqueue.test;

import dev.txqueue.internal.delivery.ClockReading;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.delivery.Finished;
import dev.txqueue.internal.delivery.HeldLease;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.delivery.Timeouts;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Settler;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;

/** Delivers leased messages and settles them, all on the calling thread. */
final class InlineWorker implements AutoCloseable {

    /** Nothing renews these leases and nothing competes for them, so a breakpoint must not end one. */
    private static final Duration HELD_FOR = Duration.ofDays(365);

    /** A delivery's outcome, and what became of its message. */
    record Settled(Settlement settlement, Outcome outcome) {}

    private final Deliverer deliverer;
    private final Sessions sessions;
    private final Settler settler;
    private final WorkflowLog workflows;
    private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();
    private final BlockingQueue<Finished> finished = new LinkedBlockingQueue<>();
    private final Timeouts timeouts = new Timeouts(timers, finished::add, () -> {});

    InlineWorker(Deliverer deliverer, Sessions sessions, Settler settler, WorkflowLog workflows) {
        this.workflows = workflows;
        this.deliverer = deliverer;
        this.sessions = sessions;
        this.settler = settler;
    }

    /**
     * Returns once every message has its outcome in the database.
     *
     * @param messages those of one lease
     * @param now the database's time when it granted that lease
     */
    List<Settled> deliver(Endpoint endpoint, List<StoredMessage> messages, long now) {
        HeldLease lease = new HeldLease(messages.get(0).token(), HELD_FOR, new ClockReading(now, System.nanoTime()));
        Deque<LeasedMessage> waiting = new ArrayDeque<>(deliverer.route(endpoint, messages, lease));
        List<Settled> settled = new ArrayList<>();
        while (!waiting.isEmpty()) {
            List<LeasedMessage> call = LeasedMessage.takeCall(waiting);
            deliver(call);
            Stream.generate(this::nextFinished)
                    .limit(call.size())
                    .sorted(Comparator.comparingInt(it -> call.indexOf(it.leased())))
                    .forEach(it -> settled.add(settle(it)));
        }
        return settled;
    }

    @Override
    public void close() {
        timers.shutdownNow();
    }

    private void deliver(List<LeasedMessage> call) {
        Deliverer.Result result = deliverer.deliver(call, timeouts);
        finished.addAll(result.finished());
        result.again().forEach(this::deliver);
    }

    /** A timeout's outcome comes from the timer's thread. */
    private Finished nextFinished() {
        try {
            return finished.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("drain() was interrupted", e);
        }
    }

    private Settled settle(Finished message) {
        Settlement settlement = message.settlement();
        workflows.keep(sessions, settlement);
        Outcome outcome = message.committed()
                ? Outcome.ACKED
                : sessions.transact(session -> settler.settle(session, List.of(settlement)))
                        .get(0)
                        .orElseThrow(() ->
                                new IllegalStateException("Another transaction has locked " + settlement.message()));
        return new Settled(settlement, outcome);
    }
}
