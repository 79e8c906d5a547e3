/** Each library, set up as its documentation advises, behind one interface. */
@NullMarked
package dev.txqueue.benchmarks.contender;

import org.jspecify.annotations.NullMarked;
