package dev.txqueue.internal.store.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.WorkflowJournal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Answers the nudges that name a workflow. A signal, a call's end and the start of a wait each commit one, so whichever
 * comes last has a nudge that sees them all. A workflow that runs is left alone, since its next wait brings another.
 */
public final class Resumer {

    static final long RETRY_LOCKED = Micros.of(Duration.ofMillis(100));

    /** A message may turn out to be no workflow, or end before it starts, and its signals are then to be erased. */
    private static final long RECHECK_UNSTARTED = Micros.of(Duration.ofMinutes(1));

    private final Transitions transitions;
    private final Calls calls;

    public Resumer(Transitions transitions, Calls calls) {
        this.transitions = transitions;
        this.calls = calls;
    }

    /** Call it under the queue's lock. Returns how many workflows it made due. */
    public int resume(Session session, String queue, List<Long> workflows) {
        if (workflows.isEmpty()) {
            return 0;
        }
        long now = session.now();
        Map<Long, MessageRow> seen = MessageRows.peek(session, workflows);
        List<MessageRow> waiting = new ArrayList<>();
        for (MessageRow row : seen.values()) {
            if (!row.queue().equals(queue)) {
                WorkflowJournal.nudge(session, row.queue(), row.id(), now);
            } else if (!row.mayHaveJournal()) {
                WorkflowJournal.nudge(session, queue, row.id(), Math.max(now, row.dueAt()) + RECHECK_UNSTARTED);
            } else if (row.isWaiting() && row.dueAt() > now) {
                waiting.add(row);
            }
        }
        Map<Long, WorkflowJournal.LastEntry> answered = new HashMap<>(WorkflowJournal.lastEntries(session, waiting));
        answered.values().removeIf(entry -> !entry.isAnswered());
        Map<Long, MessageRow> locked = MessageRows.tryLock(session, answered.keySet());
        MessageRows.busy(session, answered.keySet(), locked)
                .keySet()
                .forEach(id -> WorkflowJournal.nudge(session, queue, id, now + RETRY_LOCKED));
        List<MessageRow> resumed = locked.values().stream()
                .filter(row -> requireNonNull(answered.get(row.id())).suspends(row))
                .toList();
        resumed.forEach(row -> transitions.resume(session, row));
        cleanUp(
                session,
                queue,
                workflows.stream().filter(id -> !seen.containsKey(id)).toList());
        // What follows under this lock may change the same rows, and must see them as they now are.
        session.flush();
        return resumed.size();
    }

    /** A signal or a call's end can commit after its workflow has gone. What has records is erased with those. */
    private void cleanUp(Session session, String queue, List<Long> gone) {
        Set<Long> kept = WorkflowJournal.withRecords(session, gone);
        WorkflowJournal.erase(
                        session, gone.stream().filter(id -> !kept.contains(id)).toList())
                .forEach(id -> WorkflowJournal.nudge(session, queue, id, session.now()));
        calls.cancelOpen(session, gone.stream().collect(Collectors.toMap(id -> id, id -> queue)));
    }
}
