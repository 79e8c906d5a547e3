/** The command that runs the workloads and writes the report. */
@NullMarked
package dev.txqueue.benchmarks;

import org.jspecify.annotations.NullMarked;
