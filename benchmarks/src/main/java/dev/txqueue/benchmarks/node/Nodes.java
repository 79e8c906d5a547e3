package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Library;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The child JVMs, started when first needed. No two libraries share one. */
public final class Nodes implements AutoCloseable {

    private final Map<String, NodeProcess> processes = new LinkedHashMap<>();
    private final List<String> txQueueFlags;

    public Nodes(List<String> txQueueFlags) {
        this.txQueueFlags = txQueueFlags;
    }

    public List<NodeProcess> of(Library library, int count) {
        processes.values().removeIf(process -> !process.isAlive());
        List<String> flags = library == Library.TXQUEUE ? txQueueFlags : List.of();
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> processes.computeIfAbsent(library.id() + "-" + i, name -> new NodeProcess(name, flags)))
                .toList();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        for (NodeProcess process : processes.values()) {
            if (process.isAlive()) {
                process.stop();
            }
        }
    }
}
