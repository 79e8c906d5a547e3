/** TxQueue as an application uses it, through its public API alone. */
@NullMarked
package dev.txqueue.benchmarks.txqueue;

import org.jspecify.annotations.NullMarked;
