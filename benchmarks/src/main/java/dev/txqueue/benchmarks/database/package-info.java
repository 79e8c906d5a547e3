/** The server that all contenders share, and what is read from it. */
@NullMarked
package dev.txqueue.benchmarks.database;

import org.jspecify.annotations.NullMarked;
