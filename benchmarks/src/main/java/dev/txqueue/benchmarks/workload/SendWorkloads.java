package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.DB_SCHEDULER;
import static dev.txqueue.benchmarks.contender.Library.JDBC;
import static dev.txqueue.benchmarks.contender.Library.JOBRUNR;
import static dev.txqueue.benchmarks.contender.Library.MODULITH;
import static dev.txqueue.benchmarks.contender.Library.TRANSACTION_OUTBOX;
import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.FEATURES;
import static dev.txqueue.benchmarks.contender.Listener.NONE;
import static dev.txqueue.benchmarks.result.Metric.LOG_BYTES;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.result.Metric.STATEMENTS;
import static dev.txqueue.benchmarks.result.Metric.TRANSACTIONS;
import static dev.txqueue.benchmarks.workload.Target.highestPeer;
import static dev.txqueue.benchmarks.workload.Target.median;
import static dev.txqueue.benchmarks.workload.Target.shareOfPlain;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.contender.Queues;
import dev.txqueue.benchmarks.contender.Route;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Bulk;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Flood;
import dev.txqueue.benchmarks.scenario.Send;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a send costs its caller. */
record SendWorkloads(Sizes sizes) {

    private static final List<Metric> SEND_METRICS = List.of(TRANSACTIONS, LOG_BYTES, STATEMENTS);

    Workload send() {
        return new Workload(
                "send",
                "Business transaction plus one send, " + Send.THREADS + " threads",
                sizes.rounds(),
                SEND_METRICS,
                List.of(
                        sending(TXQUEUE),
                        sending(DB_SCHEDULER),
                        sending(JOBRUNR).noting("in a second commit"),
                        sending(TRANSACTION_OUTBOX),
                        sending(MODULITH),
                        sending(JDBC),
                        notSending()),
                List.of(Target.ratio(
                        "Ahead of every peer",
                        median("txqueue", TRANSACTIONS),
                        highestPeer(TRANSACTIONS),
                        (ours, theirs) -> ours > theirs)));
    }

    Workload networkSend() {
        return new Workload(
                "network-send",
                "Business transaction plus one send, with 1 ms added to each round trip",
                sizes.rounds(),
                SEND_METRICS,
                Stream.of(sending(TXQUEUE), sending(DB_SCHEDULER), notSending())
                        .map(entrant -> entrant.behind(Workloads.NETWORK))
                        .toList(),
                List.of());
    }

    Workload debounce() {
        return new Workload(
                "debounce",
                "Business transaction plus one debounced send",
                sizes.rounds(),
                SEND_METRICS,
                List.of(
                        sending(TXQUEUE),
                        sending(Route.Kind.DEBOUNCE, 1).as("hot-debounce", "debounced on one key"),
                        sending(Route.Kind.DEBOUNCE, 10_000).as("debounce", "debounced over 10,000 keys")),
                List.of(
                        shareOfPlain(0.8, "hot-debounce", TRANSACTIONS, "On one key, 80% of plain sends"),
                        shareOfPlain(0.8, "debounce", TRANSACTIONS, "Over 10,000 keys, the same")));
    }

    Workload sendAll() {
        return new Workload(
                "send-all",
                "Bulk send of " + Metric.format(sizes.crowd() / 10.0),
                sizes.rounds(),
                List.of(RATE),
                List.of(
                        bulk(Route.PLAIN),
                        bulk(Route.PLAIN.by(Route.Kind.ORDERING_KEY)).as("keyed", "an ordering key each"),
                        bulk(Route.PLAIN.by(Route.Kind.DEDUP_KEY)).as("dedup", "a dedup key each")),
                List.of(
                        shareOfPlain(0.5, "keyed", RATE, "With ordering keys, half a plain sendAll"),
                        shareOfPlain(0.5, "dedup", RATE, "With dedup keys, the same")));
    }

    Workload fanOut() {
        return new Workload(
                "fan-out",
                "Business transaction plus one publish, in copies",
                sizes.rounds(),
                List.of(RATE),
                List.of(bulk(Route.PLAIN).noting("sendAll"), publishing(10), publishing(100)),
                List.of(
                        shareOfPlain(1 / 3.0, "to-10", RATE, "To 10 subscribers, a third of sendAll's rate"),
                        shareOfPlain(1 / 3.0, "to-100", RATE, "To 100, the same")));
    }

    Workload sendPaths(boolean postgres) {
        Flood requests = new Flood(Route.to(Queues.REPLIES).by(Route.Kind.REQUEST), Send.THREADS, TRANSACTIONS);
        List<Entrant> entrants = new ArrayList<>(List.of(
                sending(TXQUEUE),
                sending(Route.Kind.DEDUP_KEY, Route.EACH).as("dedup", "a dedup key each"),
                Entrant.of(TXQUEUE, FEATURES, requests).as("request", "request and reply")));
        List<Target> targets = new ArrayList<>(List.of(
                shareOfPlain(0.6, "dedup", TRANSACTIONS, "With a dedup key, 60% of plain sends"),
                shareOfPlain(1, "request", TRANSACTIONS, "Replies at the plain send's rate")));
        if (postgres) {
            entrants.add(sending(Route.Kind.SQL, 1).as("sql", "the SQL function"));
            targets.add(shareOfPlain(1, "sql", TRANSACTIONS, "From SQL, Java's rate"));
        }
        return new Workload(
                "send-paths", "Other ways to send", sizes.rounds(), List.of(TRANSACTIONS), entrants, targets);
    }

    private Entrant bulk(Route route) {
        return Entrant.of(TXQUEUE, NONE, new Bulk(Bulk.Operation.SEND, route, sizes.crowd() / 10));
    }

    private static Entrant publishing(int subscribers) {
        return Entrant.subscribed(subscribers, Send::new).as("to-" + subscribers, subscribers + " subscribers");
    }

    private static Entrant sending(Route.Kind kind, int spread) {
        return Entrant.of(TXQUEUE, NONE, new Send(Route.PLAIN.by(kind, spread)));
    }

    private static Entrant sending(Library library) {
        return Entrant.of(library, NONE, new Send(Route.PLAIN));
    }

    private static Entrant notSending() {
        return Entrant.of(JDBC, NONE, new Send(Route.PLAIN.by(Route.Kind.NOTHING)))
                .as("no-send", "without the send");
    }
}
