package dev.txqueue.internal.admin;

import dev.txqueue.Limits;
import dev.txqueue.MessagePage;
import dev.txqueue.WorkflowCall;
import dev.txqueue.WorkflowDetails;
import dev.txqueue.WorkflowRecord;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.workflow.Calls;
import dev.txqueue.internal.store.workflow.RecordEntry;
import dev.txqueue.internal.store.workflow.Signals;
import dev.txqueue.internal.workflow.RecordLog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Shows and signals workflows. It reads only the start of each result. */
public final class WorkflowBrowser {

    /** One more than is shown, to tell whether a result is longer. */
    private static final int BYTES_READ = WorkflowDetails.RESULT_BYTES + 1;

    private final Sessions sessions;
    private final Codecs codecs;

    public WorkflowBrowser(Sessions sessions, Codecs codecs) {
        this.codecs = codecs;
        this.sessions = sessions;
    }

    Optional<WorkflowDetails> find(long id) {
        return sessions.transact(session -> find(session, id));
    }

    boolean signal(long id, String name, Object payload) {
        Limits.name("The signal's name", name);
        Encoded encoded = codecs.encode("The signal", payload);
        return sessions.transact(session -> {
            Optional<MessageRow> workflow = MessageRows.lock(session, id).filter(row -> !row.cancelled());
            workflow.ifPresent(row -> Signals.send(session, row, name, encoded));
            return workflow.isPresent();
        });
    }

    List<WorkflowCall> calls(long id, long after, int limit) {
        Checks.limit(limit, MessagePage.LONGEST);
        return sessions.transact(session -> {
            // The open ones first, so that a call that ends in between is in both lists and not in neither.
            TreeMap<Long, Calls.Call> calls = new TreeMap<>();
            for (boolean ended : List.of(false, true)) {
                about(session, "show-calls", id)
                        .with("ended", ended)
                        .with("after", after)
                        .with("limit", limit)
                        .list(Calls.Call::read)
                        .forEach(call -> calls.put(call.id(), call));
            }
            record Caller(long firstCall, String name, int occurrence) {}
            TreeMap<Long, Caller> callers = new TreeMap<>();
            about(session, "calling-records", id)
                    .list(row -> new Caller(row.getLong(1), row.getString(2), row.getInt(3)))
                    .forEach(caller -> callers.put(caller.firstCall(), caller));
            // Calls outlast their workflow's records only while they are being cancelled.
            return calls.values().stream()
                    .limit(limit)
                    .flatMap(call -> Stream.ofNullable(callers.floorEntry(call.id()))
                            .map(Map.Entry::getValue)
                            .map(caller -> new WorkflowCall(
                                    call.id(),
                                    caller.name(),
                                    caller.occurrence(),
                                    stateOf(call),
                                    RecordEntry.shown(call.result()),
                                    call.error())))
                    .toList();
        });
    }

    private static Optional<WorkflowDetails> find(Session session, long id) {
        MessageRow message = MessageRows.peek(session, List.of(id)).get(id);
        OptionalLong parent = message == null ? OptionalLong.empty() : Calls.parentOf(message);
        RecordLog log = RecordLog.of(about(session, "show-records", id).list(RecordEntry::read));
        RecordEntry last = log.last();
        List<WorkflowDetails.Signal> signals = about(session, "show-signals", id)
                .with("limit", WorkflowDetails.MAX_SIGNALS)
                .list(row -> new WorkflowDetails.Signal(row.getString(1), Micros.toInstant(row.getLong(2))));
        boolean isGone = message == null
                && session.sql("read-history").with("id", id).first(row -> true).isEmpty();
        if (isGone || (last == null && signals.isEmpty() && parent.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(new WorkflowDetails(
                id,
                parent.isPresent() ? parent.getAsLong() : null,
                message != null && !message.isDead() && last != null && last.isWaiting() ? last.toRecord() : null,
                about(session, "count-open-calls", id).single(row -> row.getLong(1)),
                log.records().stream().map(RecordEntry::toRecord).toList(),
                List.copyOf(signals)));
    }

    private static Sql about(Session session, String statement, long workflow) {
        return session.sql(statement).with("workflow", workflow).with("bytes", BYTES_READ);
    }

    private static WorkflowRecord.State stateOf(Calls.Call call) {
        return !call.ended()
                ? WorkflowRecord.State.WAITING
                : call.error() == null ? WorkflowRecord.State.DONE : WorkflowRecord.State.FAILED;
    }
}
