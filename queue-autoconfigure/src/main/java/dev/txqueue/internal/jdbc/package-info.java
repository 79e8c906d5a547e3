/** Sessions, named statements and the wake-ups that follow a commit. It knows nothing of messages. */
@NullMarked
package dev.txqueue.internal.jdbc;

import org.jspecify.annotations.NullMarked;
