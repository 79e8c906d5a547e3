/** Makes JSON give back what was written, and refuses a value where it cannot. It knows nothing of queues. */
@NullMarked
package dev.txqueue.internal.json;

import org.jspecify.annotations.NullMarked;
