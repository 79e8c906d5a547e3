/** What relays and inboxes need of any broker. It loads no broker's client. */
@NullMarked
package dev.txqueue.internal.broker;

import org.jspecify.annotations.NullMarked;
