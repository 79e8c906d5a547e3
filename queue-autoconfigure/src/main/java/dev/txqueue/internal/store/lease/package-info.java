/** From a waiting message to its outcome: what may be leased, leases, and the settler. */
@NullMarked
package dev.txqueue.internal.store.lease;

import org.jspecify.annotations.NullMarked;
