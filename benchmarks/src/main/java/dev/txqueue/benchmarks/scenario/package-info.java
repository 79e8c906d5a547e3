/** What happens in a round. A scenario drives the nodes and reads the database, and knows no target. */
@NullMarked
package dev.txqueue.benchmarks.scenario;

import org.jspecify.annotations.NullMarked;
