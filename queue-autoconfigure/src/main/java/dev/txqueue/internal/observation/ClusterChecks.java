package dev.txqueue.internal.observation;

import dev.txqueue.Finding;
import dev.txqueue.Finding.Kind;
import dev.txqueue.NodeSummary;
import dev.txqueue.Subscription;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.store.Subscriptions;
import dev.txqueue.internal.store.admin.Heartbeats;
import dev.txqueue.internal.store.admin.Inspection;
import dev.txqueue.internal.store.admin.Inspection.Hold;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks for what is wrong in the cluster. Where all queues are empty, most rounds run no statement. */
public final class ClusterChecks {

    private static final int MAX_OF_A_KIND = 20;
    private static final int ROUNDS_BETWEEN_SLOW_CHECKS = 6;

    private final Sessions side;
    private final Inspection inspection;
    private final Heartbeats heartbeats;
    private final Subscriptions subscriptions;
    private final Duration unservedAge;
    private final Duration transactionAge;
    private List<Finding> slowFindings = List.of();
    private long rounds;

    public ClusterChecks(
            Sessions side,
            Inspection inspection,
            Heartbeats heartbeats,
            Subscriptions subscriptions,
            Duration sampleInterval) {
        Duration interval = Heartbeat.interval(sampleInterval);
        this.side = side;
        this.inspection = inspection;
        this.heartbeats = heartbeats;
        this.subscriptions = subscriptions;
        this.unservedAge = interval.multipliedBy(3);
        this.transactionAge = interval.multipliedBy(30);
    }

    synchronized List<Finding> run(Depths depths) {
        if (rounds++ % ROUNDS_BETWEEN_SLOW_CHECKS == 0) {
            slowFindings = side.call(session -> Stream.concat(
                            capped(abandonedSubscriptions(session).toList()).stream(), oldTransaction(session))
                    .toList());
        }
        List<Finding> findings = new ArrayList<>(capped(unserved(depths)));
        findings.addAll(capped(heldKeys(depths)));
        findings.addAll(slowFindings);
        return List.copyOf(findings);
    }

    /** The first few of one kind, and one more that counts the rest. */
    private static List<Finding> capped(List<Finding> all) {
        if (all.size() <= MAX_OF_A_KIND) {
            return all;
        }
        String rest = (all.size() - MAX_OF_A_KIND) + " more of this kind are not listed.";
        return Stream.concat(
                        all.stream().limit(MAX_OF_A_KIND),
                        Stream.of(new Finding(all.get(0).kind(), null, rest)))
                .toList();
    }

    /** A queue that is read through {@code QueueReceiver} has no listener either, but its messages do not lie about. */
    private List<Finding> unserved(Depths depths) {
        List<String> lying = depths.stats().keySet().stream()
                .filter(queue -> !depths.paused().contains(queue)
                        && depths.of(queue).running() == 0
                        && depths.of(queue).oldestReadyAge().compareTo(unservedAge) > 0)
                .toList();
        if (lying.isEmpty()) {
            return List.of();
        }
        Set<String> served = side.call(heartbeats::liveNodes).stream()
                .map(NodeSummary::queues)
                .flatMap(List::stream)
                .collect(Collectors.toSet());
        return lying.stream()
                .filter(queue -> !served.contains(queue))
                .sorted(Comparator.comparingLong(queue -> -depths.of(queue).ready()))
                .map(queue -> new Finding(
                        Kind.NO_LISTENER,
                        queue,
                        "Messages wait in %s, and no live node has a listener for it. Start one, or check the name."
                                .formatted(queue)))
                .toList();
    }

    private List<Finding> heldKeys(Depths depths) {
        Map<String, Long> letters = depths.stats().keySet().stream()
                .filter(queue -> depths.of(queue).dead() > 0)
                .collect(Collectors.toMap(
                        queue -> queue, queue -> depths.of(queue).dead()));
        if (letters.isEmpty()) {
            return List.of();
        }
        List<Hold> holds = side.transact(session -> inspection.holds(session, letters, 2));
        return holds.stream()
                .collect(Collectors.groupingBy(Hold::queue, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingLong(
                        held -> -depths.of(held.get(0).queue()).blocked()))
                .map(ClusterChecks::held)
                .toList();
    }

    private static Finding held(List<Hold> holds) {
        Hold first = holds.get(0);
        return new Finding(
                Kind.HELD_KEY,
                first.queue(),
                "Dead letter %d holds back the key '%s' in %s%s. Redrive or discard to go on."
                        .formatted(
                                first.deadLetterId(),
                                first.key(),
                                first.queue(),
                                holds.size() > 1 ? ", and other letters hold other keys" : ""));
    }

    private Stream<Finding> abandonedSubscriptions(Session session) {
        return subscriptions.list(session).stream()
                .filter(Subscription::abandoned)
                .map(it -> new Finding(
                        Kind.ABANDONED_SUBSCRIPTION,
                        it.queue(),
                        "No node has served the subscription of %s to %s since %s. Start its listener, or unsubscribe."
                                .formatted(it.queue(), it.topic(), it.servedAt())));
    }

    private Stream<Finding> oldTransaction(Session session) {
        return inspection.vacuumBlocker(session, transactionAge).stream()
                .map(holder -> new Finding(
                        Kind.OLD_TRANSACTION, null, holder + ", holds back vacuum. The tables grow until it ends."));
    }
}
