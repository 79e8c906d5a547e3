package dev.txqueue.internal;

import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Statements;
import dev.txqueue.internal.transaction.CallerTransaction;

/** The test kit's hold on the store. Only the kit implements it, so without the kit the clock is the database's. */
public interface TestHooks {

    /** The expression for the queue's clock. It is asked for each statement. */
    String now(String databaseClock);

    /** Whether a workflow's method is to run again from the top after each record. */
    boolean replaysEveryStep();

    /** What stands in for the sessions that would commit on their own. */
    Sessions side(Sessions own, CallerTransaction caller, Statements statements);
}
