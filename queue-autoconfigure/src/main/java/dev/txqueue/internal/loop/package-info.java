/** The background thread that every recurring chore runs on. */
@NullMarked
package dev.txqueue.internal.loop;

import org.jspecify.annotations.NullMarked;
