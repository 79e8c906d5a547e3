/** Meters. */
@NullMarked
package dev.txqueue.observation;

import org.jspecify.annotations.NullMarked;
