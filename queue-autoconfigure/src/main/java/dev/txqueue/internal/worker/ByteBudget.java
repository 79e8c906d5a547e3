package dev.txqueue.internal.worker;

import dev.txqueue.internal.store.lease.Leasing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Shares out the payload bytes that a node may hold. A message that is larger than its queue's share waits in line for
 * room, and the first in line may pass the budget, so a message of any size runs and only one at a time is over.
 */
final class ByteBudget {

    /** What a queue that holds nothing may always take, so that large messages elsewhere cannot starve it. */
    private static final long MIN_SHARE = 16 << 10;

    private final long maxBytes;
    private final HeldMessages held;

    /** The size of each waiting queue's next message, the longest wait first. */
    private final Map<String, Long> line = new LinkedHashMap<>();

    ByteBudget(long maxBytes, HeldMessages held) {
        this.maxBytes = maxBytes;
        this.held = held;
    }

    boolean hasRoomFor(String queue) {
        return held.bytes() < maxBytes || (!held.hasAnyOf(queue) && !line.containsKey(queue));
    }

    /** The bytes that each of these queues may lease now. One that must go on waiting is left out. */
    Map<String, Long> shares(Set<String> queues) {
        Map<String, Long> shares = new HashMap<>();
        long free = maxBytes - held.bytes();
        for (Map.Entry<String, Long> waiting : line.entrySet()) {
            if (free > 0 && queues.contains(waiting.getKey())) {
                shares.put(waiting.getKey(), waiting.getValue());
                free -= waiting.getValue();
            }
        }
        long share = Math.max(MIN_SHARE, free / Math.max(1, queues.size()));
        shares.replaceAll((queue, needed) -> needed + share);
        queues.stream().filter(queue -> !line.containsKey(queue)).forEach(queue -> shares.put(queue, share));
        return shares;
    }

    void granted(Leasing.Grant grant) {
        line.remove(grant.request().queue());
        if (grant.leftSize() > 0) {
            line.put(grant.request().queue(), grant.leftSize());
        }
    }
}
