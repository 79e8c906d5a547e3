package dev.txqueue.test;

import dev.txqueue.internal.Store;
import dev.txqueue.internal.delivery.Deliverer;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.handler.Handler;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Throttle;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One drain. It leases no more than one call takes, so that each listener sees all that the one before it did. */
final class Drain {

    static final int USUAL_FOLLOW_UPS = 1000;

    private static final int DELIVERIES_QUOTED = 5;

    private final Deliverer deliverer;
    private final Store store;
    private final Scene scene;
    private final Set<Long> undelivered = new HashSet<>();
    /** Leased only to get at what lies behind them. */
    private final List<StoredMessage> parked = new ArrayList<>();

    private final List<Delivered> delivered = new ArrayList<>();
    private int followUps;

    Drain(Store store, Deliverer deliverer, Scene scene) {
        this.store = store;
        this.deliverer = deliverer;
        this.scene = scene;
    }

    List<Delivered> run(List<Endpoint> endpoints) {
        store.side().transact(scene.sent()::all).forEach(message -> undelivered.add(message.id()));
        try (InlineWorker worker = new InlineWorker(deliverer, store.side(), store.settler(), scene.workflows())) {
            // Round and round, until each queue in turn has had nothing.
            for (int turn = 0, idle = 0; idle < endpoints.size(); ) {
                if (step(endpoints.get(turn % endpoints.size()), worker)) {
                    idle = 0;
                } else {
                    idle++;
                    turn++;
                }
            }
        } finally {
            releaseParked();
        }
        return List.copyOf(delivered);
    }

    /** Returns whether the queue had anything to do. */
    private boolean step(Endpoint endpoint, InlineWorker worker) {
        Throttle.Result leased = store.side().transact(session -> {
            scene.sent().catchUp(session);
            return store.throttle().lease(session, request(endpoint));
        });
        List<StoredMessage> due = new ArrayList<>();
        for (StoredMessage message : leased.grant().messages()) {
            // A signal, or the end of its calls, makes a workflow due before its time.
            boolean stays = scene.tables().isOlder(message.id())
                    || message.dueAt() >= scene.postponed().getOrDefault(message.id(), Long.MAX_VALUE);
            (stays ? parked : due).add(message);
        }
        if (!due.isEmpty()) {
            countFollowUps(due);
            worker.deliver(endpoint, due, leased.now()).forEach(settled -> note(settled, leased.now()));
        }
        return !leased.grant().messages().isEmpty()
                || leased.grant().unblocked().nudges() > 0;
    }

    private Leasing.Request request(Endpoint endpoint) {
        int largestBatch =
                endpoint.handlers().stream().mapToInt(Handler::batchSize).max().orElse(0);
        return new Leasing.Request(
                endpoint.queue(),
                store.leases().newToken(),
                endpoint.policy().unthrottled(),
                Micros.of(endpoint.policy().leaseDuration()),
                Math.max(1, largestBatch),
                Integer.MAX_VALUE,
                Collections.nCopies(Position.TIERS, Position.HEAD),
                true);
    }

    private void countFollowUps(List<StoredMessage> due) {
        for (StoredMessage message : due) {
            followUps += undelivered.remove(message.id()) ? 0 : 1;
        }
        if (followUps > scene.maxFollowUps()) {
            parked.addAll(due);
            throw new IllegalStateException(
                    """
                    drain() stopped after %d follow-up deliveries, and the queue '%s' still has more. \
                    A listener probably keeps feeding itself, by sending or by retrying with no delay. \
                    If this much work is intended, raise maxFollowUps on @AutoConfigureTxQueue. The last deliveries:%s""".formatted(scene.maxFollowUps(), due.get(0).queue(), lastDeliveries()));
        }
    }

    private String lastDeliveries() {
        return delivered.stream()
                .skip(Math.max(0, delivered.size() - DELIVERIES_QUOTED))
                .map(delivery -> "\n  " + delivery)
                .collect(Collectors.joining());
    }

    private void note(InlineWorker.Settled settled, long leasedAt) {
        long id = settled.settlement().message().id();
        DeliveryOutcome outcome = settled.settlement().outcome();
        long delay = outcome instanceof DeliveryOutcome.Retry retry
                ? retry.delay()
                : outcome instanceof DeliveryOutcome.Defer defer ? defer.delay() : 0;
        if (delay > 0) {
            scene.postponed().put(id, leasedAt + delay);
        } else if (outcome instanceof DeliveryOutcome.Suspend wait
                && wait.dueAt() > store.side().transact(Session::now)) {
            scene.postponed().put(id, wait.dueAt());
        } else {
            scene.postponed().remove(id);
        }
        if (settled.outcome() == Outcome.ACKED || settled.outcome() == Outcome.EXPIRED) {
            scene.sent().ended(id);
        }
        delivered.add(Delivered.of(settled));
    }

    private void releaseParked() {
        List<Settlement> releases = parked.stream()
                .map(message -> new Settlement(message, 0, DeliveryOutcome.RELEASE))
                .toList();
        store.side().change(session -> store.settler().settle(session, releases));
    }
}
