/** What applications import. Start with {@link dev.txqueue.Outbox} and {@link dev.txqueue.QueueListener}. */
@NullMarked
package dev.txqueue;

import org.jspecify.annotations.NullMarked;
