/** The child JVMs in which the contenders run, and the calls that drive them. */
@NullMarked
package dev.txqueue.benchmarks.node;

import org.jspecify.annotations.NullMarked;
