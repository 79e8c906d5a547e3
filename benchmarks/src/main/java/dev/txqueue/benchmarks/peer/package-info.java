/** The libraries that TxQueue is compared with, each set up as its documentation advises. */
@NullMarked
package dev.txqueue.benchmarks.peer;

import org.jspecify.annotations.NullMarked;
