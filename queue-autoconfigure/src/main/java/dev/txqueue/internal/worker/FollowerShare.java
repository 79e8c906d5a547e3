package dev.txqueue.internal.worker;

import dev.txqueue.internal.policy.QueuePolicy;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.concurrent.TimeUnit;

/**
 * How much of a queue's next lease to leave to {@linkplain Leasing.Grant followers}. The database counts them against
 * their group's limit, which may idle its other places. So they are only for listeners that are so quick that one place
 * with followers gets more done than all places do with a commit between their messages.
 */
final class FollowerShare {

    private static final long COMMIT = TimeUnit.MILLISECONDS.toNanos(1);

    /** A single place must get through a whole lease's followers in this time. */
    private static final long TURN = TimeUnit.MILLISECONDS.toNanos(25);

    /** One part in this many of a lease stays with the messages that have places, so that groups keep taking turns. */
    private static final int PARTS = 64;

    /** How many messages in groups make it try for one follower. */
    private static final int TRIAL = 8;

    private final QueuePolicy policy;
    private final Prefetch prefetch;
    private final int perSlot;
    private int expected;

    FollowerShare(QueuePolicy policy, Prefetch prefetch, int perSlot) {
        this.policy = policy;
        this.prefetch = prefetch;
        this.perSlot = perSlot;
    }

    int of(int demand) {
        if (policy.isThrottled() || prefetch.nanosFor(perSlot) * policy.groupConcurrency() > COMMIT) {
            return 0;
        }
        long withPlaces = Math.max(demand / PARTS, (long) policy.concurrency() * perSlot);
        return (int) Math.max(0, Math.min(Math.min(expected, demand - withPlaces), TURN / prefetch.nanosFor(1)));
    }

    /** The share starts small once groups are seen, and doubles for as long as it is used. */
    void granted(Leasing.Grant grant) {
        long inGroups =
                grant.messages().stream().filter(it -> it.group() != null).count();
        expected = 2 * grant.followers().size() + (int) ((inGroups + TRIAL - 1) / TRIAL);
    }
}
