/**
 * Every SQL statement and state change. Each role's methods take the {@link dev.txqueue.internal.jdbc.Session} to run in, so
 * the caller decides which transaction they belong to. Times are microseconds by the database's clock.
 */
@NullMarked
package dev.txqueue.internal.store;

import org.jspecify.annotations.NullMarked;
