/** Cron. */
@NullMarked
package dev.txqueue.internal.schedule;

import org.jspecify.annotations.NullMarked;
