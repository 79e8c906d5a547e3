/** Turns schedules into messages: when each ticks, and which node may do it. It sends through the store's sender. */
@NullMarked
package dev.txqueue.internal.schedule;

import org.jspecify.annotations.NullMarked;
