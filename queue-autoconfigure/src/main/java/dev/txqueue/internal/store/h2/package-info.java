/** H2's part of the store. It builds on {@code portable}. */
@NullMarked
package dev.txqueue.internal.store.h2;

import org.jspecify.annotations.NullMarked;
