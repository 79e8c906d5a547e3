/** What every library is asked to do, and the application around it. */
@NullMarked
package dev.txqueue.benchmarks.contender;

import org.jspecify.annotations.NullMarked;
