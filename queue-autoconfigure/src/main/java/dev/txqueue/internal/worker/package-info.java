/** Leases messages, runs their handlers, renews their leases and records the outcomes. */
@NullMarked
package dev.txqueue.internal.worker;

import org.jspecify.annotations.NullMarked;
