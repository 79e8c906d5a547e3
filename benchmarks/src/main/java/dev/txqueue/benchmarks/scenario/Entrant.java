package dev.txqueue.benchmarks.scenario;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.contender.Setup;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A contender in a workload: a library, how it is set up, and what it goes through.
 *
 * @param properties Spring Boot properties beyond the defaults
 */
public record Entrant(
        String id,
        String label,
        Library library,
        Listener listener,
        Map<String, String> properties,
        int nodes,
        Duration addedRoundTrip,
        Scenario scenario) {

    public static Entrant of(Library library, Listener listener, Scenario scenario) {
        return new Entrant(library.id(), library.label(), library, listener, Map.of(), 1, Duration.ZERO, scenario);
    }

    /** TxQueue with this many queues on one topic, in a scenario that is given the route to them. */
    public static Entrant subscribed(int queues, Function<Route, Scenario> scenario) {
        return of(Library.TXQUEUE, Listener.SUBSCRIBERS, scenario.apply(Route.PLAIN.by(Route.Kind.PUBLISH, queues)))
                .with(Map.of(Setup.SUBSCRIBERS, Integer.toString(queues)));
    }

    /** Names a variant, whose label must say how it differs. */
    public Entrant as(String idSuffix, String labelSuffix) {
        return new Entrant(id + "-" + idSuffix, label, library, listener, properties, nodes, addedRoundTrip, scenario)
                .noting(labelSuffix);
    }

    public Entrant noting(String labelSuffix) {
        return new Entrant(
                id, label + ", " + labelSuffix, library, listener, properties, nodes, addedRoundTrip, scenario);
    }

    public Entrant with(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(more);
        return new Entrant(id, label, library, listener, all, nodes, addedRoundTrip, scenario);
    }

    public Entrant onNodes(int count) {
        return new Entrant(id, label, library, listener, properties, count, addedRoundTrip, scenario);
    }

    public Entrant behind(Duration roundTrip) {
        return new Entrant(id, label, library, listener, properties, nodes, roundTrip, scenario);
    }
}
