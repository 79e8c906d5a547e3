package dev.txqueue.internal.store;

import java.sql.SQLException;
import org.springframework.dao.CannotAcquireLockException;

/** The database ended a wait for another transaction's dedup key. */
public final class KeyBusyException extends CannotAcquireLockException {

    private static final long serialVersionUID = 1L;

    public KeyBusyException(String queue, SQLException cause) {
        super("Another transaction holds this dedup key of the queue " + queue, cause);
    }
}
