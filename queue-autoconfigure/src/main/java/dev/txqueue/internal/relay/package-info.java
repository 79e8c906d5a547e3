/** Sends queues on to a broker, as the handler of each queue. It loads no broker's client. */
@NullMarked
package dev.txqueue.internal.relay;

import org.jspecify.annotations.NullMarked;
