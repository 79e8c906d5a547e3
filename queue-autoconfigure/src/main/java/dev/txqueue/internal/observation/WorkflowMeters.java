package dev.txqueue.internal.observation;

import dev.txqueue.WorkflowRecord;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts the records that this node's workflows end. A meter exists only once it has something to count. */
public final class WorkflowMeters {

    private record Key(String queue, WorkflowRecord.Kind kind, WorkflowRecord.State state) {}

    private final PublishedMeters published;
    private final Map<Key, LongAdder> counts = new ConcurrentHashMap<>();

    public WorkflowMeters(PublishedMeters published) {
        this.published = published;
    }

    /** @param queue one that has a listener, so that there are only so many */
    public void recorded(String queue, WorkflowRecord.Kind kind, WorkflowRecord.State state) {
        counts.computeIfAbsent(new Key(queue, kind, state), this::publish).increment();
    }

    private LongAdder publish(Key key) {
        LongAdder count = new LongAdder();
        published.counter(
                "txqueue.workflow.records",
                "Steps, waits and calls whose end is recorded",
                Tags.of(
                        "queue",
                        key.queue(),
                        "kind",
                        key.kind().name().toLowerCase(Locale.ROOT),
                        "state",
                        key.state().name().toLowerCase(Locale.ROOT)),
                count::sum);
        return count;
    }
}
