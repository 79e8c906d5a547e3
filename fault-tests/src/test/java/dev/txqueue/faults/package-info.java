/** The faults, the run that mixes them, and the other tests that need real processes. */
@NullMarked
package dev.txqueue.faults;

import org.jspecify.annotations.NullMarked;
