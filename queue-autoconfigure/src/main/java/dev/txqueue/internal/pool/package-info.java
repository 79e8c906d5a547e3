/** Finds the application's data source, and opens TxQueue's own connections to its database. */
@NullMarked
package dev.txqueue.internal.pool;

import org.jspecify.annotations.NullMarked;
