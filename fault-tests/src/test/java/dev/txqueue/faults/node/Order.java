package dev.txqueue.faults.node;

import dev.txqueue.faults.node.Job.Behaviour;
import java.util.Scanner;
import java.util.stream.IntStream;

/**
 * One transaction for a sender to run. It sends the messages numbered from {@code first}, and writes that number to the
 * ledger table, which later tells whether it committed.
 *
 * @param key the ordering key, group or debounce key, in a lane that has them
 * @param behaviour that of each message
 * @param padding characters added to each payload
 */
public record Order(int first, int count, Lane lane, int key, Behaviour behaviour, int padding, Ending ending) {

    public enum Ending {
        COMMIT,
        /** Stays open while later sends commit, so that its messages appear behind the pollers. */
        COMMIT_LATE,
        ROLL_BACK
    }

    public IntStream messages() {
        return IntStream.range(first, first + count);
    }

    public String command() {
        return "send %s %s %s %s %s %s %s".formatted(first, count, lane, key, behaviour, padding, ending);
    }

    static Order read(Scanner words) {
        return new Order(
                words.nextInt(),
                words.nextInt(),
                Lane.valueOf(words.next()),
                words.nextInt(),
                Behaviour.valueOf(words.next()),
                words.nextInt(),
                Ending.valueOf(words.next()));
    }
}
