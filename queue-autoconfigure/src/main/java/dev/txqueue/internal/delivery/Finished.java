package dev.txqueue.internal.delivery;

import dev.txqueue.internal.message.Settlement;

/**
 * A leased message that has its outcome.
 *
 * @param committed whether its listener's transaction has written the ack, so that nothing is left to settle
 */
public record Finished(LeasedMessage leased, Settlement settlement, boolean committed) {}
