/**
 * The stored schedules. An application's transaction writes only a schedule's definition, a tick writes only its state,
 * and the end of a run only adds a note. So they do not conflict at any isolation, unless an application writes
 * a removed schedule just as its row is deleted.
 */
@NullMarked
package dev.txqueue.internal.store.schedule;

import org.jspecify.annotations.NullMarked;
