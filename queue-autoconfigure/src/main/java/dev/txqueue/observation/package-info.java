/** Meters and traces. */
@NullMarked
package dev.txqueue.observation;

import org.jspecify.annotations.NullMarked;
