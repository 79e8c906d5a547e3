/** A queue's settings, resolved and checked. */
@NullMarked
package dev.txqueue.internal.policy;

import org.jspecify.annotations.NullMarked;
