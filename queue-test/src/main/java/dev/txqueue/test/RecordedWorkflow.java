package dev.txqueue.test;

import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.workflow.RecordEntry;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.AssertProvider;
import org.jspecify.annotations.Nullable;

/** A workflow as it stood when the test asked. AssertJ's own {@code assertThat} takes it. */
public final class RecordedWorkflow implements AssertProvider<RecordedWorkflowAssert> {

    private final long id;
    private final boolean finished;
    private final List<RecordEntry> entries;
    private final @Nullable WorkflowRecord waitingFor;
    private final Codecs codecs;

    RecordedWorkflow(
            long id, boolean finished, List<RecordEntry> entries, @Nullable WorkflowRecord waitingFor, Codecs codecs) {
        this.id = id;
        this.finished = finished;
        this.entries = entries;
        this.waitingFor = waitingFor;
        this.codecs = codecs;
    }

    /** Whether its method has returned. */
    public boolean isFinished() {
        return finished;
    }

    public Optional<WorkflowRecord> waitingFor() {
        return Optional.ofNullable(waitingFor);
    }

    /** In the order in which they began. */
    public List<WorkflowRecord> records() {
        return entries.stream().map(RecordEntry::toRecord).toList();
    }

    /** The decoded results of the steps, signals or single calls of this name that have one, in order. */
    public <T> List<T> results(String name, Class<T> type) {
        return entries.stream()
                .filter(entry -> entry.head().name().equals(name) && entry.state() == WorkflowRecord.State.DONE)
                .flatMap(entry -> Stream.ofNullable(entry.result()))
                .flatMap(result -> Stream.ofNullable(codecs.decodeAs(result, type)))
                .toList();
    }

    @Override
    public RecordedWorkflowAssert assertThat() {
        return new RecordedWorkflowAssert(this);
    }

    @Override
    public String toString() {
        return records().stream()
                .map(it -> "%n  %s %s: %s%s"
                        .formatted(
                                it.kind(),
                                it.name(),
                                it.state(),
                                it.error() != null ? ", " + it.error() : it.result() != null ? ", " + it.result() : ""))
                .collect(Collectors.joining(
                        "",
                        "Workflow " + id + (finished ? " has finished" : " has not finished") + ", with these records:",
                        ""));
    }
}
