/** What is measured, on whom, and against which targets. */
@NullMarked
package dev.txqueue.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
