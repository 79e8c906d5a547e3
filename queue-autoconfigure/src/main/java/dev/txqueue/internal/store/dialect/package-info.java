/** All that a database must supply. */
@NullMarked
package dev.txqueue.internal.store.dialect;

import org.jspecify.annotations.NullMarked;
