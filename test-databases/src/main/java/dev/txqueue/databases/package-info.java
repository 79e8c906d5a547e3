/** Real database servers on loopback, for the project's own tests and benchmarks. */
@NullMarked
package dev.txqueue.databases;

import org.jspecify.annotations.NullMarked;
