/** One run of a handler, from a leased message to its outcome. It does not lease. */
@NullMarked
package dev.txqueue.internal.delivery;

import org.jspecify.annotations.NullMarked;
