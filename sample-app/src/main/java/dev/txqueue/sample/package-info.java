/** A small shop. Start reading at {@link dev.txqueue.sample.Orders}. */
@NullMarked
package dev.txqueue.sample;

import org.jspecify.annotations.NullMarked;
