package dev.txqueue.autoconfigure;

import dev.txqueue.Finding;
import dev.txqueue.QueueHealth;
import dev.txqueue.QueueStats;
import dev.txqueue.internal.observation.DepthSampler;
import dev.txqueue.internal.observation.Depths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** The latest sample of the queues and what is wrong with them. It never waits for the database. */
@Endpoint(id = "txqueue", defaultAccess = Access.READ_ONLY)
public class TxQueueEndpoint {

    /** Lists the queues that have messages. They and the pauses are null while the database cannot be read. */
    public record Report(
            String node,
            List<Finding> findings,
            @Nullable Map<String, QueueStats> queues,
            @Nullable List<String> paused)
            implements OperationResponseBody {}

    private final String node;
    private final QueueHealth health;
    private final DepthSampler sampler;

    TxQueueEndpoint(String node, QueueHealth health, DepthSampler sampler) {
        this.node = node;
        this.health = health;
        this.sampler = sampler;
    }

    @ReadOperation
    public Report report() {
        Optional<Depths> depths = sampler.latest();
        return new Report(
                node,
                health.findings(),
                depths.map(Depths::stats).orElse(null),
                depths.map(it -> it.paused().stream().sorted().toList()).orElse(null));
    }
}
