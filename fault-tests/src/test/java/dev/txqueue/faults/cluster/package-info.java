/** Starts, supervises and observes the child JVMs. */
@NullMarked
package dev.txqueue.faults.cluster;

import org.jspecify.annotations.NullMarked;
