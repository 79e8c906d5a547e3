/** Conditions, wiring and failure analysis. */
@NullMarked
package dev.txqueue.autoconfigure;

import org.jspecify.annotations.NullMarked;
