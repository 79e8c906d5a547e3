package dev.txqueue.internal.store.workflow;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.payload.Encoded;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a database adds entries to workflows' records. Each is fenced by a lock on its message, which is no update of that row. */
public interface Appending {

    /**
     * An entry, and what commits with it.
     *
     * @param signal the id of the signal that it takes, or null
     * @param endsFailures whether the message has attempts or crashes on its row, which belong to what came before
     */
    record Append(
            long workflow, RecordEntry entry, @Nullable Long signal, boolean endsFailures) {

        public Sql bindTo(Sql statement) {
            Encoded result = entry.result();
            return statement
                    .with("workflow", workflow)
                    .with("token", entry.token())
                    .with("ordinal", entry.ordinal())
                    .with("name", entry.head().name())
                    .with("occurrence", entry.head().occurrence())
                    .with("kind", entry.head().kind().name())
                    .with("type", entry.head().type())
                    .with("began", entry.head().beganAt())
                    .with("state", entry.state().name())
                    .with("recorded", entry.recordedAt())
                    .with("due", entry.dueAt())
                    .with("firstCall", entry.calls().first())
                    .with("lastCall", entry.calls().last())
                    .with("calls", entry.calls().count())
                    .with("codec", result == null ? null : result.codec())
                    .with("result", result == null ? null : result.bytes())
                    .with("error", entry.error())
                    .with("signal", signal)
                    .with("endsFailures", endsFailures);
        }
    }

    /** What became of an entry. */
    enum Appended {
        WRITTEN,
        /** It is written, but an operator has cancelled the workflow. */
        WRITTEN_BUT_CANCELLED,
        /** The lease is lost, or the message was locked and not waited for. */
        FENCED
    }

    /**
     * Returns what became of each, in order. It joins the open transaction, at any isolation, or else commits them together.
     *
     * @param wait whether to wait for a message's lock
     */
    List<Appended> append(Session session, List<Append> appends, boolean wait);
}
