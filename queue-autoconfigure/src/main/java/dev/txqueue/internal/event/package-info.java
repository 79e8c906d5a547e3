/** Spring's application events as messages. It uses the public API alone. */
@NullMarked
package dev.txqueue.internal.event;

import org.jspecify.annotations.NullMarked;
