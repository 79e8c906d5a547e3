/**
 * The stored schedules. An application's transaction writes only a schedule's definition, a tick writes only its state,
 * and the end of a run only adds a note. So at no isolation does one of them fail because of another.
 */
@NullMarked
package dev.txqueue.internal.store.schedule;

import org.jspecify.annotations.NullMarked;
