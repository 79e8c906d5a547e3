/** Cron. */
@NullMarked
package dev.txqueue.schedule;

import org.jspecify.annotations.NullMarked;
