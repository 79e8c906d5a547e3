package dev.txqueue.faults.cluster;

import java.util.List;
import java.util.Random;

/**
 * One way to break a cluster.
 *
 * @param weight how often it is drawn, relative to the others, once each has had its turn
 */
public record Fault(String name, int weight, Action action) {

    /** Returns when the fault has really struck and its cause is gone. Other faults may be striking meanwhile. */
    public interface Action {
        void inflict(Cluster cluster, Random random) throws Exception;
    }

    public static <T> T anyOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
