/** What happened in a run, and the rules that it must obey. */
@NullMarked
package dev.txqueue.faults.history;

import org.jspecify.annotations.NullMarked;
