/** The application's own transaction, as Spring shows it. It builds on {@code jdbc} alone. */
@NullMarked
package dev.txqueue.internal.transaction;

import org.jspecify.annotations.NullMarked;
