package dev.txqueue.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.txqueue.Recurrence;
import dev.txqueue.internal.delivery.Endpoint;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.schedule.ListenerSchedules;
import dev.txqueue.internal.store.Sending;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.schedule.Timing;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** The application's listeners. It subscribes them before anything can send, and checks them before workers start. */
public final class Listeners implements Endpoint.Source, InitializingBean, SmartInitializingSingleton {

    private final ListenerScanner scanner;
    private final MethodHandlerFactory handlers;
    private final QueuePolicies policies;
    private final Sessions side;
    private final Subscriptions subscriptions;
    private final Sending sending;
    private final Codecs codecs;
    private List<ListenerMethod> declarations = List.of();
    private List<Endpoint> endpoints = List.of();

    public Listeners(
            ListenerScanner scanner,
            MethodHandlerFactory handlers,
            QueuePolicies policies,
            Sessions side,
            Subscriptions subscriptions,
            Sending sending,
            Codecs codecs) {
        this.scanner = scanner;
        this.handlers = handlers;
        this.policies = policies;
        this.side = side;
        this.subscriptions = subscriptions;
        this.sending = sending;
        this.codecs = codecs;
    }

    @Override
    public void afterPropertiesSet() {
        subscribe(scanner.subscribers());
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<ListenerMethod> found = scanner.all();
        Map<String, List<ListenerMethod>> byQueue =
                found.stream().collect(Collectors.groupingBy(ListenerMethod::queue, TreeMap::new, Collectors.toList()));
        endpoints = byQueue.values().stream().map(this::endpoint).toList();
        subscribe(found);
        shareLimits(byQueue.keySet());
    }

    @Override
    public List<Endpoint> endpoints() {
        return endpoints;
    }

    @Override
    public List<Subscriptions.Declared> subscriptions() {
        return declarations.stream()
                .filter(listener -> listener.topic() != null)
                .map(listener -> new Subscriptions.Declared(requireNonNull(listener.topic()), listener.queue()))
                .distinct()
                .toList();
    }

    /** @param application see {@link ListenerSchedules#application} */
    public ListenerSchedules schedules(String application) {
        Map<String, Timing> declared = new TreeMap<>();
        Set<String> disabled = new HashSet<>();
        for (ListenerMethod listener : declarations) {
            Recurrence schedule = listener.schedule();
            if (schedule != null && policies.of(listener.queue()).enabled()) {
                declared.put(listener.queue(), Timing.of(schedule));
            } else if (schedule != null) {
                disabled.add(listener.queue());
            }
        }
        return new ListenerSchedules(
                application,
                declared,
                disabled,
                declarations.stream().map(ListenerMethod::queue).collect(Collectors.toSet()));
    }

    private void subscribe(List<ListenerMethod> found) {
        List<Subscriptions.Declared> known = subscriptions();
        declarations = found;
        List<Subscriptions.Declared> added =
                subscriptions().stream().filter(it -> !known.contains(it)).toList();
        if (!added.isEmpty()) {
            side.change(session -> subscriptions.create(session, added));
        }
    }

    /** Of the queues that this application listens to or configures, and its defaults. */
    private void shareLimits(Set<String> served) {

        List<Sending.Limit> limits = Stream.of(
                        Set.of(""), served, policies.queues().keySet())
                .flatMap(Set::stream)
                .distinct()
                .map(queue ->
                        new Sending.Limit(queue, Micros.of(policies.of(queue).dedupWindow()), codecs.maxBytes()))
                .toList();
        side.change(session -> sending.shareLimits(session, limits));
    }

    private Endpoint endpoint(List<ListenerMethod> listeners) {
        ListenerMethod first = listeners.get(0);
        List<MethodHandler> methods = listeners.stream().map(handlers::create).toList();
        QueuePolicy policy = first.deadLettersOf() == null
                ? policies.of(first.queue())
                : policies.of(first.deadLettersOf()).unthrottled();
        return new Endpoint(first.queue(), policy, List.copyOf(methods), new TypeRouter(first.queue(), methods));
    }
}
