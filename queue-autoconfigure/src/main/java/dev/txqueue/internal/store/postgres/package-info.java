/** PostgreSQL's part of the store, which calls the functions in its schema. */
@NullMarked
package dev.txqueue.internal.store.postgres;

import org.jspecify.annotations.NullMarked;
