package dev.txqueue.store;

import java.util.Optional;

/** What differs from one database to the next, apart from the statements in its SQL file. */
public interface Dialect {

    /** The name of its SQL file and of its migrations' folder. */
    String name();

    /** What stands before a table's name. */
    String tablePrefix(String schema);

    /** An expression for the database's clock in microseconds, constant within a statement. */
    String now();

    Sending sending();

    Leasing leasing(String node);

    /** How commits on this node reach the others, where the database can tell them. */
    Optional<Broadcast> broadcast(Sessions listening, Sessions sending, String schema, String node);
}
