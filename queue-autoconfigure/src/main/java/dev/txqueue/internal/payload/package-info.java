/** How payloads, their types and their headers are written down. */
@NullMarked
package dev.txqueue.internal.payload;

import org.jspecify.annotations.NullMarked;
