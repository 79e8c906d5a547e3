/** One run of a workflow's method: it replays the records, and adds to them. It uses delivery, send and the store. */
@NullMarked
package dev.txqueue.internal.workflow;

import org.jspecify.annotations.NullMarked;
