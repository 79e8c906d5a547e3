package dev.txqueue.internal.worker;

import dev.txqueue.internal.store.lease.Leasing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Shares out the payload bytes that a node may hold. A message that is larger than its queue's share waits in line for
 * room, and the first in line may pass the budget, so a message of any size runs and only one at a time is over.
 */
final class ByteBudget {

    /** What a queue that holds nothing may always take, so that large messages elsewhere cannot starve it. */
    private static final long MIN_SHARE = 16 << 10;

    private final long maxBytes;
    private final HeldMessages held;

    /** How often a queue that waits in line looks whether its next message is still a large one. */
    private static final long LOOK_AGAIN = TimeUnit.MILLISECONDS.toNanos(100);

    /** The size of a queue's next message, and when it was seen. */
    private record Next(long size, long seenAt) {}

    /** The longest wait first. */
    private final Map<String, Next> line = new LinkedHashMap<>();

    ByteBudget(long maxBytes, HeldMessages held) {
        this.maxBytes = maxBytes;
        this.held = held;
    }

    boolean hasRoomFor(String queue) {
        if (held.bytes() < maxBytes) {
            return true;
        }
        Next next = line.get(queue);
        return !held.hasAnyOf(queue) && (next == null || System.nanoTime() - next.seenAt() > LOOK_AGAIN);
    }

    /** The bytes that each of these queues may lease now. */
    Map<String, Long> shares(Set<String> queues) {
        Map<String, Long> shares = new HashMap<>();
        long free = maxBytes - held.bytes();
        for (Map.Entry<String, Next> waiting : line.entrySet()) {
            if (free > 0 && queues.contains(waiting.getKey())) {
                shares.put(waiting.getKey(), waiting.getValue().size());
                free -= waiting.getValue().size();
            }
        }
        long share = Math.max(MIN_SHARE, free / Math.max(1, queues.size()));
        queues.forEach(queue -> shares.merge(queue, share, Long::sum));
        return shares;
    }

    /** A queue keeps its place in line until it gets a message. */
    void granted(Leasing.Grant grant) {
        if (grant.leftSize() == 0 || !grant.messages().isEmpty()) {
            line.remove(grant.request().queue());
        }
        if (grant.leftSize() > 0) {
            line.put(grant.request().queue(), new Next(grant.leftSize(), System.nanoTime()));
        }
    }
}
