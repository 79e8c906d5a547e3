/** The application that runs in each child JVM. It uses only TxQueue's public API. */
@NullMarked
package dev.txqueue.faults.node;

import org.jspecify.annotations.NullMarked;
