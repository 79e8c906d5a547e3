package dev.txqueue.test;

import java.util.Map;

/**
 * What the kit knows about the running test.
 *
 * @param postponed for each message that a drain put back with a delay, a time that the test has yet to advance to
 */
record Scene(
        Tables tables,
        SentLog sent,
        WorkflowLog workflows,
        InlineScheduler scheduler,
        Map<Long, Long> postponed,
        int maxFollowUps) {}
