/** The operations, each a function from a request record to a response record, over TxQueue's public API. */
@NullMarked
package dev.txqueue.internal.web.routes;

import org.jspecify.annotations.NullMarked;
