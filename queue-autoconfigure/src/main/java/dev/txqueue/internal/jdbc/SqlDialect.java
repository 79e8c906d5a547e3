package dev.txqueue.internal.jdbc;

import java.sql.Connection;
import java.util.List;

/** How one database spells its statements. */
public interface SqlDialect {

    /** The name of the folders that hold its statements and its migrations. */
    String name();

    /** The folders of its statements. A statement in a later folder replaces an earlier one of the same name. */
    List<String> statementFolders();

    /** Fills in the tokens that only this database's statements use. */
    default String complete(String statement) {
        return statement;
    }

    /** What stands before a table's name. */
    String tablePrefix(String schema);

    /** An expression for the database's clock in microseconds, constant within a statement. */
    String now();

    /** Whether a transaction's wait limits are the session's settings, which must be put back. */
    default boolean limitsWaitsBySession() {
        return false;
    }

    /** The isolation of a transaction that asks for none. */
    default int defaultIsolation() {
        return Connection.TRANSACTION_READ_COMMITTED;
    }
}
