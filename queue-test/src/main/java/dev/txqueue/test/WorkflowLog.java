package dev.txqueue.test;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.DeliveryOutcome;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.Settlement;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.workflow.RecordEntry;
import dev.txqueue.internal.workflow.RecordLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.Assert;

/** The records of one test's workflows, also of those that have ended and taken their records with them. */
final class WorkflowLog {

    private final Map<Long, List<RecordEntry>> ofFinished = new HashMap<>();

    /** Call it before the settlement is written. */
    synchronized void keep(Sessions sessions, Settlement settlement) {
        if (settlement.outcome() instanceof DeliveryOutcome.Ack ack && ack.journaled()) {
            long id = settlement.message().id();
            ofFinished.put(
                    id,
                    sessions.transact(session -> RecordLog.read(session, id)).records());
        }
    }

    synchronized RecordedWorkflow find(Session session, long id, Codecs codecs) {
        List<RecordEntry> finished = ofFinished.get(id);
        if (finished != null) {
            return new RecordedWorkflow(id, true, finished, null, codecs);
        }
        MessageRow message = MessageRows.peek(session, List.of(id)).get(id);
        Assert.isTrue(
                message != null,
                () -> "There is no workflow " + id + ": it was never sent, was cancelled or has expired");
        RecordLog log = RecordLog.read(session, id);
        RecordEntry last = log.last();
        return new RecordedWorkflow(
                id,
                false,
                log.records(),
                last != null && last.isWaiting() && !message.isDead() ? last.toRecord() : null,
                codecs);
    }
}
