package dev.txqueue.internal.relay;

import dev.txqueue.Finding;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.loop.FindingSource;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.Origin;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.worker.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;

/** The application's relays. Their subscriptions exist before anything can send. */
public final class Relays implements Endpoint.Source, FindingSource, SmartLifecycle {

    private final List<Subscriptions.Declared> subscriptions;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final List<Relay> served = new ArrayList<>();
    private volatile boolean running;

    /** @param working whether this node runs workers */
    public Relays(
            List<RelaySettings> relays,
            Sessions sessions,
            Subscriptions stored,
            Codecs codecs,
            QueuePolicies policies,
            boolean working) {
        subscriptions = relays.stream()
                .flatMap(settings -> Stream.ofNullable(settings.topic())
                        .map(topic -> new Subscriptions.Declared(topic, settings.queue())))
                .toList();
        if (relays.isEmpty()) {
            return;
        }
        RecordEncoder encoder = new RecordEncoder(codecs, sessions.transact(session -> {
            stored.create(session, subscriptions);
            return Origin.read(session);
        }));
        for (RelaySettings settings : relays) {
            Relay relay = new Relay(settings, encoder);
            // A timeout would spend attempts on a slow broker.
            QueuePolicy policy = policies.of(settings.queue()).withoutTimeout();
            endpoints.add(new Endpoint(settings.queue(), policy, List.of(relay), type -> relay));
            if (working && policy.enabled()) {
                served.add(relay);
            }
        }
    }

    @Override
    public List<Endpoint> endpoints() {
        return List.copyOf(endpoints);
    }

    @Override
    public List<Subscriptions.Declared> subscriptions() {
        return subscriptions;
    }

    /** One for each relay that its broker holds up. */
    @Override
    public Stream<Finding> findings() {
        return served.stream().flatMap(relay -> relay.finding().stream());
    }

    @Override
    public void start() {
        served.forEach(Relay::start);
        running = true;
    }

    @Override
    public void stop() {
        served.forEach(Relay::stop);
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops once the workers have drained. */
    @Override
    public int getPhase() {
        return Workers.PHASE - 2;
    }
}
