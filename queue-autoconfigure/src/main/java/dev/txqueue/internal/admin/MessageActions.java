package dev.txqueue.internal.admin;

import dev.txqueue.CancelResult;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.admin.BatchResult;
import dev.txqueue.internal.store.admin.Replays;
import java.util.List;
import java.util.Optional;

/** Acts on one message, and waits for its locks. */
public final class MessageActions {

    private final Sessions sessions;
    private final Transitions transitions;
    private final Cancellations cancellations;
    private final DeadLetters deadLetters;
    private final Replays replays;

    public MessageActions(
            Sessions sessions,
            Transitions transitions,
            Cancellations cancellations,
            DeadLetters deadLetters,
            Replays replays) {
        this.sessions = sessions;
        this.transitions = transitions;
        this.cancellations = cancellations;
        this.deadLetters = deadLetters;
        this.replays = replays;
    }

    boolean redrive(long id) {
        return sessions.transact(session -> BatchResult.waitingFor(session, id, false, deadLetters::redrive) > 0);
    }

    boolean discard(long id) {
        return sessions.transact(session -> BatchResult.waitingFor(session, id, false, deadLetters::discard) > 0);
    }

    boolean runNow(long id) {
        return sessions.transact(session -> {
            Optional<MessageRow> delayed =
                    MessageRows.lock(session, id).filter(row -> row.isWaiting() && row.dueAt() > session.now());
            delayed.ifPresent(row -> transitions.runNow(session, row));
            return delayed.isPresent();
        });
    }

    Optional<SendResult> replay(long id) {
        return sessions.transact(session -> replays.replay(session, List.of(id))).stream()
                .findFirst();
    }

    CancelResult cancel(long id) {
        return sessions.transact(session -> cancellations.cancel(session, id));
    }
}
