package dev.txqueue.internal.worker;

import dev.txqueue.internal.delivery.HeldLease;
import dev.txqueue.internal.delivery.LeasedMessage;
import dev.txqueue.internal.message.StoredMessage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Everything that this node has leased and not yet settled. Only the poller's thread changes it. */
final class HeldMessages {

    private final Map<Long, HeldLease> leases = new ConcurrentHashMap<>();
    private final Map<String, Integer> countByQueue = new HashMap<>();
    private long bytes;
    private int suspects;

    Collection<HeldLease> leases() {
        return leases.values();
    }

    boolean hasSuspect() {
        return suspects > 0;
    }

    long bytes() {
        return bytes;
    }

    boolean hasAnyOf(String queue) {
        return countByQueue.containsKey(queue);
    }

    void add(HeldLease lease, List<LeasedMessage> messages) {
        lease.add(messages);
        leases.put(lease.token(), lease);
        messages.forEach(leased -> count(leased, 1));
    }

    /** Returns whether the message's lease is now empty. */
    boolean remove(LeasedMessage leased) {
        count(leased, -1);
        return leased.lease().remove(leased) && leases.remove(leased.lease().token()) != null;
    }

    private void count(LeasedMessage leased, int change) {
        StoredMessage message = leased.message();
        bytes += change * message.size();
        suspects += message.isSuspect() ? change : 0;
        countByQueue.merge(message.queue(), change, (before, added) -> before + added == 0 ? null : before + added);
    }
}
