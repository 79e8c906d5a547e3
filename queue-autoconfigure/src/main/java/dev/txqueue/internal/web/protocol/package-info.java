/** How values and refusals are written in requests and responses. It knows no route. */
@NullMarked
package dev.txqueue.internal.web.protocol;

import org.jspecify.annotations.NullMarked;
