/** Markdown tables and SVG charts. */
@NullMarked
package dev.txqueue.benchmarks.report;

import org.jspecify.annotations.NullMarked;
