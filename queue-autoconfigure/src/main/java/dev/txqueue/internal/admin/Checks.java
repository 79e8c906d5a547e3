package dev.txqueue.internal.admin;

import dev.txqueue.Limits;
import org.springframework.util.Assert;

/** Refuses an operator's bad input. */
final class Checks {

    private Checks() {}

    /** TxQueue's own queues have longer names than an application may give. */
    static String queue(String queue) {
        return Limits.key("The queue's name", queue);
    }

    static int limit(int limit, int most) {
        Assert.isTrue(limit > 0, () -> "limit must be positive, but is " + limit);
        Assert.isTrue(limit <= most, () -> "limit must be at most " + most + ", but is " + limit);
        return limit;
    }
}
