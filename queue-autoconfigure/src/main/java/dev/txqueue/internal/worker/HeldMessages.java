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
    private final Map<String, Integer> jobsByQueue = new HashMap<>();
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
        return jobsByQueue.containsKey(queue);
    }

    void add(HeldLease lease, List<LeasedMessage> jobs) {
        lease.add(jobs);
        leases.put(lease.token(), lease);
        jobs.forEach(job -> count(job, 1));
    }

    /** Returns whether the message's lease is now empty. */
    boolean remove(LeasedMessage job) {
        count(job, -1);
        return job.lease().remove(job) && leases.remove(job.lease().token()) != null;
    }

    private void count(LeasedMessage job, int change) {
        StoredMessage message = job.message();
        bytes += change * message.size();
        suspects += message.isSuspect() ? change : 0;
        jobsByQueue.merge(message.queue(), change, (before, added) -> before + added == 0 ? null : before + added);
    }
}
