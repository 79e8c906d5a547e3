/** What listeners, workflows and relays implement to be handed messages. It knows nothing of leases. */
@NullMarked
package dev.txqueue.internal.handler;

import org.jspecify.annotations.NullMarked;
