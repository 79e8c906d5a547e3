/** The {@code QueueReceiver}: leases that the application settles by hand. */
@NullMarked
package dev.txqueue.internal.receive;

import org.jspecify.annotations.NullMarked;
