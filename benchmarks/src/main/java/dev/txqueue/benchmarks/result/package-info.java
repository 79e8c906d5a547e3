/** Measurements and their statistics. */
@NullMarked
package dev.txqueue.benchmarks.result;

import org.jspecify.annotations.NullMarked;
