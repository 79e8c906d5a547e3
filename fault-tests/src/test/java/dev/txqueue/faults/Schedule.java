package dev.txqueue.faults;

import dev.txqueue.faults.cluster.Fault;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Draws faults from a seed: first each kind once, in a shuffled order, and then by weight. */
final class Schedule {

    private final Random random;
    private final Deque<Fault> untried;
    private final List<Fault> weighted;

    Schedule(List<Fault> kinds, Random random) {
        List<Fault> shuffled = new ArrayList<>(kinds);
        Collections.shuffle(shuffled, random);
        this.random = random;
        this.untried = new ArrayDeque<>(shuffled);
        this.weighted = kinds.stream()
                .flatMap(fault -> Collections.nCopies(fault.weight(), fault).stream())
                .toList();
    }

    List<Fault> next(int count) {
        return Stream.generate(() -> untried.isEmpty() ? Fault.anyOf(weighted, random) : untried.remove())
                .limit(count)
                .toList();
    }
}
