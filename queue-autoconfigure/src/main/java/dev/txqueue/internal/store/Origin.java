package dev.txqueue.internal.store;

import dev.txqueue.internal.jdbc.Session;

/** The random number that a schema is given when it is made. */
public final class Origin {

    private Origin() {}

    public static long read(Session session) {
        return session.sql("origin").single(row -> row.getLong(1));
    }
}
