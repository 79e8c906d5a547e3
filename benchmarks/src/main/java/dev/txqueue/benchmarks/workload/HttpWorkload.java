package dev.txqueue.benchmarks.workload;

import static dev.txqueue.benchmarks.contender.Library.TXQUEUE;
import static dev.txqueue.benchmarks.result.Metric.RATE;
import static dev.txqueue.benchmarks.workload.Target.median;
import static dev.txqueue.benchmarks.workload.Target.shareOfPlain;

import dev.txqueue.benchmarks.contender.Listener;
import dev.txqueue.benchmarks.contender.Setup;
import dev.txqueue.benchmarks.scenario.Drain;
import dev.txqueue.benchmarks.scenario.Entrant;
import dev.txqueue.benchmarks.scenario.HttpSend;
import java.util.List;

/** Producers and consumers in other languages. */
final class HttpWorkload {

    private HttpWorkload() {}

    static Workload of(Sizes sizes) {
        String batches = Setup.AT_A_TIME + " at a time";
        return new Workload(
                "http",
                "Through the HTTP API",
                sizes.rounds(),
                List.of(RATE),
                List.of(
                        Entrant.of(TXQUEUE, Listener.EMPTY, new Drain()).noting("plain drain"),
                        Entrant.of(TXQUEUE, Listener.HTTP, new HttpSend(1)).as("send", "send"),
                        Entrant.of(TXQUEUE, Listener.HTTP, new HttpSend(Setup.AT_A_TIME))
                                .as("send-batch", "send, " + batches),
                        Entrant.of(TXQUEUE, Listener.HTTP, new Drain()).as("receive", "receive and ack"),
                        Entrant.of(TXQUEUE, Listener.HTTP_BATCH, new Drain())
                                .as("receive-batch", "receive and ack, " + batches)),
                List.of(
                        shareOfPlain(0.25, "send-batch", RATE, "Sending in batches, a quarter of the plain drain"),
                        shareOfPlain(0.25, "receive-batch", RATE, "Receiving in batches, the same"),
                        Target.value(
                                "Sending 20,000 a second", median("txqueue-send-batch", RATE), rate -> rate >= 20_000),
                        Target.value(
                                "Receiving as many", median("txqueue-receive-batch", RATE), rate -> rate >= 20_000)));
    }
}
