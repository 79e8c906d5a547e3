/** The stored schedules. */
@NullMarked
package dev.txqueue.internal.store.schedule;

import org.jspecify.annotations.NullMarked;
