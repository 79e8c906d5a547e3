package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.DB_SCHEDULER;
import static dev.txqueue.benchmarks.contender.Library.JDBC;
import static dev.txqueue.benchmarks.contender.Library.JOBRUNR;
import static dev.txqueue.benchmarks.contender.Library.MODULITH;
import static dev.txqueue.benchmarks.contender.Library.TRANSACTION_OUTBOX;
import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.contender.Listener.NONE;
import static dev.txqueue.benchmarks.result.Metric.LOG_BYTES;
import static dev.txqueue.benchmarks.result.Metric.STATEMENTS;
import static dev.txqueue.benchmarks.result.Metric.TRANSACTIONS;
import static dev.txqueue.benchmarks.workload.Target.highestPeer;
import static dev.txqueue.benchmarks.workload.Target.median;

import dev.txqueue.benchmarks.contender.Library;
import dev.txqueue.benchmarks.result.Metric;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.Send;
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

    private static Entrant sending(Library library) {
        return Entrant.of(library, NONE, new Send(true));
    }

    private static Entrant notSending() {
        return Entrant.of(JDBC, NONE, new Send(false)).as("no-send", "without the send");
    }
}
