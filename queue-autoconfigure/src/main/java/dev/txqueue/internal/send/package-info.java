/** Checks and encodes messages, and inserts them in the caller's transaction. */
@NullMarked
package dev.txqueue.internal.send;

import org.jspecify.annotations.NullMarked;
