/** A queue's settings, resolved and checked. */
@NullMarked
package dev.txqueue.policy;

import org.jspecify.annotations.NullMarked;
