/** What operators read and change. It changes messages only through the store's transitions. */
@NullMarked
package dev.txqueue.internal.store.admin;

import org.jspecify.annotations.NullMarked;
