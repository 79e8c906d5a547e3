package dev.txqueue.internal.transaction;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;

/** A transaction's last write. It is made only if the work that has just returned is going to commit. */
public final class BeforeCommit implements TransactionSynchronization {

    private final TransactionStatus status;
    private final Runnable write;
    private final Function<UnexpectedRollbackException, RuntimeException> carrier;
    private final List<Object> laterSavepoints = new ArrayList<>(0);
    private boolean undone;

    /** @param carrier wraps the refusal, since Spring would take a {@code TransactionException} for a failed commit */
    public BeforeCommit(
            TransactionStatus status, Runnable write, Function<UnexpectedRollbackException, RuntimeException> carrier) {
        this.status = status;
        this.write = write;
        this.carrier = carrier;
    }

    @Override
    public void savepoint(Object savepoint) {
        laterSavepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        undone |= !laterSavepoints.contains(savepoint);
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        status.flush(); // JPA would otherwise write afterwards, under that write's deadline
        // Spring looks for the mark only before the callbacks, any of which may set it.
        if (undone || status.isRollbackOnly()) {
            throw carrier.apply(new UnexpectedRollbackException(
                    "The listener's transaction was marked rollback-only, or rolled back to a savepoint"));
        }
        write.run();
    }
}
