package dev.txqueue.internal.store.schedule;

import java.util.List;

/**
 * Where a schedule has got to. Whoever writes it has locked the definition.
 *
 * @param countsFrom the definition's {@code changedAt} for which {@code nextAt} holds
 * @param visitAt when a node next has something to do about it
 * @param awaitsEnd whether it is a fixed delay whose run has not been seen to end
 * @param ranAt when its last run was sent, or 0
 * @param runIds the messages of its last run, followed by a topic's earlier ones that had not ended by then
 */
public record ScheduleState(
        long countsFrom, long nextAt, long visitAt, boolean awaitsEnd, long ranAt, List<Long> runIds) {

    /** That of a schedule which no node has visited yet. */
    public static final ScheduleState NEW = new ScheduleState(-1, Timing.NEVER, Timing.NEVER, false, 0, List.of());
}
