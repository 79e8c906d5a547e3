/** The values that pass between the store and its callers. It runs no SQL. */
@NullMarked
package dev.txqueue.internal.message;

import org.jspecify.annotations.NullMarked;
