/** What a running handler adds to its message's journal. It locks the message's row, and changes nothing in it. */
@NullMarked
package dev.txqueue.internal.store.journal;

import org.jspecify.annotations.NullMarked;
