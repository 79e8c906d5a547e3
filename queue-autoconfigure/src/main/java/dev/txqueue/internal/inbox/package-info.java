/** Fills queues from a broker's reader. It sends like any other sender. */
@NullMarked
package dev.txqueue.internal.inbox;

import org.jspecify.annotations.NullMarked;
