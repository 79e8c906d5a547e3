package dev.txqueue.internal.send;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.transaction.CallerTransaction;
import java.time.Duration;
import java.util.function.Function;
import org.springframework.dao.PessimisticLockingFailureException;

/** Finds the transaction for a sender's write: the caller's, or else one of its own. */
public final class SendTransactions {

    /** A send that commits on its own may be large. */
    private static final Duration OWN_COMMIT_DEADLINE = Duration.ofMinutes(1);

    private final CallerTransaction caller;
    private final Sessions own;

    public SendTransactions(CallerTransaction caller, Sessions side) {
        this.caller = caller;
        this.own = side.within(OWN_COMMIT_DEADLINE);
    }

    public boolean isCallersOpen() {
        return caller.isOpen();
    }

    /** Outside a transaction, the work may be run again after it has rolled back. */
    public <T> T write(Function<Session, T> work) {
        return write(work, false);
    }

    /** @param oneStatement outside a transaction, such work is spared the round trips of BEGIN and COMMIT */
    <T> T write(Function<Session, T> work, boolean oneStatement) {
        if (!caller.isOpen()) {
            caller.checkNoneIsHidden();
            return commitAlone(work, oneStatement);
        }
        caller.checkWritable();
        return caller.join(work);
    }

    /** Waits for a key in short turns, since the key's holder may need one of these connections before it commits. */
    private <T> T commitAlone(Function<Session, T> work, boolean oneStatement) {
        while (true) {
            try {
                return oneStatement ? own.call(work) : own.transact(work);
            } catch (PessimisticLockingFailureException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
        }
    }
}
