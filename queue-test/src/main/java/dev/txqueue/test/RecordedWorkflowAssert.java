package dev.txqueue.test;

import dev.txqueue.WorkflowRecord;
import java.util.List;
import org.assertj.core.api.AbstractAssert;

/** Assertions on one workflow. Each failure shows all its records. */
public final class RecordedWorkflowAssert extends AbstractAssert<RecordedWorkflowAssert, RecordedWorkflow> {

    RecordedWorkflowAssert(RecordedWorkflow actual) {
        super(actual, RecordedWorkflowAssert.class);
    }

    public RecordedWorkflowAssert isFinished() {
        return expect(actual.isFinished(), "it to have finished");
    }

    /** It stands at the sleep, signal or call of this name. */
    public RecordedWorkflowAssert isWaitingFor(String name) {
        return expect(
                actual.waitingFor().filter(it -> it.name().equals(name)).isPresent(), "it to wait for '" + name + "'");
    }

    /** These are the names of all its steps, waits and calls, in order. */
    public RecordedWorkflowAssert hasRecords(String... names) {
        return expect(
                actual.records().stream().map(WorkflowRecord::name).toList().equals(List.of(names)),
                "the records " + List.of(names));
    }

    /** A step, signal or single call of this name has an equal result. */
    public RecordedWorkflowAssert hasResult(String name, Object expected) {
        return expect(
                actual.results(name, expected.getClass()).contains(expected),
                "'" + name + "' to have the result " + expected);
    }

    public RecordedWorkflowAssert hasFailed(String name) {
        return expect(has(name, WorkflowRecord.State.FAILED), "'" + name + "' to have failed");
    }

    public RecordedWorkflowAssert hasTimedOut(String name) {
        return expect(has(name, WorkflowRecord.State.TIMED_OUT), "'" + name + "' to have timed out");
    }

    private boolean has(String name, WorkflowRecord.State state) {
        return actual.records().stream().anyMatch(it -> it.name().equals(name) && it.state() == state);
    }

    private RecordedWorkflowAssert expect(boolean holds, String what) {
        if (!holds) {
            throw failure("%nExpected %s. %s", what, actual);
        }
        return this;
    }
}
