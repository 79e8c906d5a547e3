/** What workflows store: records, signals and calls, and the wake-ups that follow from them. It builds on the store, and knows nothing of leasing. */
@NullMarked
package dev.txqueue.internal.store.workflow;

import org.jspecify.annotations.NullMarked;
