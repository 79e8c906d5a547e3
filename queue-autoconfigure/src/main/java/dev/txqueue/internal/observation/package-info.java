/** Meters, traces, heartbeats and findings. */
@NullMarked
package dev.txqueue.internal.observation;

import org.jspecify.annotations.NullMarked;
