/** TxQueue's own connections to the application's database. It knows nothing of messages. */
@NullMarked
package dev.txqueue.internal.pool;

import org.jspecify.annotations.NullMarked;
