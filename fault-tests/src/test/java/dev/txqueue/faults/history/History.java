package dev.txqueue.faults.history;

import dev.txqueue.DeadLetter;
import dev.txqueue.faults.node.Lane;
import dev.txqueue.faults.node.Order;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a run left behind. Times are nanoseconds on the machine's monotonic clock.
 *
 * @param ledger the first message of each order whose transaction the database kept
 * @param commitsAskedAt by the first message of an order, a time just before its sender asked for the commit
 * @param tickEffects when each committed run of a schedule started
 * @param leftovers the rows in the queue's table at the end
 * @param mishaps nodes that exited unasked, and faults that could not be brought about or ended
 */
public record History(
        List<Send> sends,
        Set<Integer> ledger,
        Map<Integer, Long> commitsAskedAt,
        List<Start> starts,
        List<Finish> finishes,
        List<Effect> effects,
        List<Tick> ticks,
        Set<Long> tickEffects,
        List<Outcome> outcomes,
        List<StepEffect> stepEffects,
        List<Leftover> leftovers,
        List<Round> rounds,
        List<String> mishaps) {

    public static final long NEVER = Long.MAX_VALUE;

    /** @param confirmedAt when the sender reported a commit, or {@link #NEVER} if it rolled back, failed or died */
    public record Send(Order order, String sender, long sentAt, long confirmedAt) {}

    /** A listener was entered. */
    public record Start(int message, long at, boolean redelivered) {}

    /** A listener was about to return normally. */
    public record Finish(int message, String worker, Lane lane, long startedAt, long at) {}

    /** A committed row that a transactional listener wrote in the delivery that started at this time. */
    public record Effect(int message, long startedAt) {}

    /** A run of a schedule was about to return normally. Its message had this id, and stood for the tick at {@code dueAt}. */
    public record Tick(String schedule, long id, long dueAt, long startedAt, long finishedAt) {}

    /**
     * A workflow's method was given the result of a step, a wait or a call.
     *
     * @param ran whether the step's code had run in the same delivery
     */
    public record Outcome(int message, String name, long value, boolean ran) {}

    /** A committed row of a workflow's transactional step, of the sender of its signal, or of one of its calls. */
    public record StepEffect(int message, String name, long startedAt) {}

    /** @param reason why it is a dead letter, or null if it is not one */
    public record Leftover(long id, int message, DeadLetter.@Nullable Reason reason) {}

    /** Faults that overlapped, and the quiet spell from the end of the last of them until the next round. */
    public record Round(List<String> faults, List<String> workers, List<String> senders, long healedAt, long endedAt) {

        boolean quietAt(long time) {
            return healedAt <= time && time <= endedAt;
        }
    }
}
