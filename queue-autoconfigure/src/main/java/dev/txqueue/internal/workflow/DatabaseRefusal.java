package dev.txqueue.internal.workflow;

import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;

/** The database will not take or give a record, however often it is asked. It has no cause, which could quote a result. */
final class DatabaseRefusal extends RuntimeException {

    private static final long serialVersionUID = 1;

    /** The classes of SQLSTATE for a bad value, a constraint, a missing right or table, a limit, and a trigger's error. */
    private static final Set<String> LASTING = Set.of("22", "23", "42", "44", "45", "54", "P0");

    /** MySQL gives the general state HY000 for a column with no default, a bad value and a check constraint. */
    private static final Set<Integer> LASTING_ON_MYSQL = Set.of(1364, 1366, 3819);

    private DatabaseRefusal(SQLException error) {
        super("The database refuses the workflow's records, signals or calls: SQLSTATE %s, error code %d"
                .formatted(error.getSQLState(), error.getErrorCode()));
    }

    /** Null for what may pass by itself. An entry's key is taken only where the answer to its commit was lost. */
    static @Nullable DatabaseRefusal in(DataAccessException failure) {
        return !(failure instanceof DuplicateKeyException)
                        && failure.getCause() instanceof SQLException error
                        && (LASTING.stream().anyMatch(String.valueOf(error.getSQLState())::startsWith)
                                || LASTING_ON_MYSQL.contains(error.getErrorCode()))
                ? new DatabaseRefusal(error)
                : null;
    }
}
