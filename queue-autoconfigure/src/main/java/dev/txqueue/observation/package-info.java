/** API: what meters, spans and the test kit say of a message. */
@NullMarked
package dev.txqueue.observation;

import org.jspecify.annotations.NullMarked;
