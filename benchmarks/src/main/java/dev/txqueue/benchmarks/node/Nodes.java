package dev.txqueue.benchmarks.node;

import dev.txqueue.benchmarks.contender.Library;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.util.function.SingletonSupplier;

/** The child processes, started when first needed. No two libraries share one. */
public final class Nodes implements AutoCloseable {

    private final Map<String, NodeProcess> processes = new LinkedHashMap<>();
    private final List<String> txQueueFlags;
    private final Supplier<Boolean> hasGraphile = SingletonSupplier.of(GraphileWorker::install)::obtain;

    public Nodes(List<String> txQueueFlags) {
        this.txQueueFlags = txQueueFlags;
    }

    public boolean canRun(Library library) {
        return library != Library.GRAPHILE || hasGraphile.get();
    }

    public List<NodeProcess> of(Library library, int count) {
        processes.values().removeIf(process -> !process.isAlive());
        ProcessBuilder command = library == Library.GRAPHILE
                ? GraphileWorker.command()
                : NodeProcess.jvm(library == Library.TXQUEUE ? txQueueFlags : List.of());
        return IntStream.rangeClosed(1, count)
                .mapToObj(
                        i -> processes.computeIfAbsent(library.id() + "-" + i, name -> new NodeProcess(name, command)))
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
