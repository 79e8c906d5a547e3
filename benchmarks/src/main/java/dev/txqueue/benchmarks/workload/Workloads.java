package dev.txqueue.benchmarks.workload;

import java.time.Duration;
import java.util.List;

/** Every workload, in the order in which they run. */
public final class Workloads {

    static final Duration NETWORK = Duration.ofMillis(1);

    private Workloads() {}

    public static List<Workload> all(Sizes sizes, boolean postgres) {
        DrainWorkloads drains = new DrainWorkloads(sizes);
        SendWorkloads sends = new SendWorkloads(sizes);
        LatencyWorkloads latencies = new LatencyWorkloads(sizes);
        CrowdWorkloads crowds = new CrowdWorkloads(sizes);
        JobWorkloads jobs = new JobWorkloads(sizes);
        NeighbourWorkloads neighbours = new NeighbourWorkloads(sizes);
        return List.of(
                drains.drain(),
                drains.insert(),
                sends.send(),
                latencies.remoteLatency(),
                latencies.localLatency(),
                latencies.idle(),
                drains.networkDrain(),
                sends.networkSend(),
                drains.nodes(),
                WatchedWorkload.of(sizes),
                DashboardWorkloads.pages(sizes),
                DashboardWorkloads.drain(sizes),
                RelayWorkload.of(sizes),
                jobs.callAll(),
                jobs.workflows(),
                jobs.schedules(),
                jobs.loop(),
                sends.debounce(),
                sends.sendAll(),
                latencies.signal(),
                crowds.groups(),
                crowds.bystander(),
                crowds.idle(),
                new DrainPathsWorkload(sizes).workload(postgres),
                sends.fanOut(),
                sends.sendPaths(postgres),
                latencies.reply(),
                neighbours.busyQueues(),
                neighbours.largeMessages(),
                neighbours.expired(),
                jobs.journal(),
                HttpWorkload.of(sizes),
                drains.keyedSnapshot(),
                drains.snapshot(),
                drains.backlog(),
                drains.clearing(),
                latencies.live());
    }
}
