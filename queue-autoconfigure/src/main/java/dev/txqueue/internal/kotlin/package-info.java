/** What Java's reflection does not show of a Kotlin function. It knows nothing of queues. */
@NullMarked
package dev.txqueue.internal.kotlin;

import org.jspecify.annotations.NullMarked;
