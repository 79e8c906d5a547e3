package dev.txqueue.faults.history;

import static dev.txqueue.faults.history.History.NEVER;

import dev.txqueue.DeadLetter;
import dev.txqueue.faults.history.History.Finish;
import dev.txqueue.faults.history.History.Send;
import dev.txqueue.faults.history.History.Start;
import dev.txqueue.faults.node.Lane;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One message's part of a history. */
final class Trace {

    final int message;
    final Send send;
    final boolean committed;
    int starts;
    long firstStartedAt = NEVER;
    int effects;
    long effectStartedAt = NEVER;
    boolean effectOfFirstLease;
    boolean redeliveredSinceEffectStarted;
    boolean leftOver;
    DeadLetter.@Nullable Reason deadFor;

    /** When the delivery that counts finished: the one whose effect committed, or else the first to finish. */
    long doneAt = NEVER;

    private Trace(int message, Send send, boolean committed) {
        this.message = message;
        this.send = send;
        this.committed = committed;
    }

    /** The traces by message. Fails if the history mentions a message that was never ordered. */
    static Map<Integer, Trace> of(History history) {
        Map<Integer, Trace> traces = new HashMap<>();
        for (Send send : history.sends()) {
            boolean committed = send.confirmedAt() != NEVER
                    || history.ledger().contains(send.order().first());
            send.order().messages().forEach(message -> traces.put(message, new Trace(message, send, committed)));
        }
        history.effects().forEach(effect -> {
            Trace trace = find(traces, effect.message());
            trace.effects++;
            trace.effectStartedAt = Math.min(trace.effectStartedAt, effect.startedAt());
        });
        history.starts().forEach(start -> find(traces, start.message()).add(start));
        history.finishes().forEach(finish -> find(traces, finish.message()).add(finish));
        history.leftovers().forEach(leftover -> {
            Trace trace = find(traces, leftover.message());
            trace.leftOver = true;
            trace.deadFor = leftover.reason();
        });
        return traces;
    }

    private static Trace find(Map<Integer, Trace> traces, int message) {
        return Objects.requireNonNull(traces.get(message), () -> "Nobody sent message " + message);
    }

    private void add(Start start) {
        starts++;
        firstStartedAt = Math.min(firstStartedAt, start.at());
        effectOfFirstLease |= start.at() == effectStartedAt && !start.redelivered();
        redeliveredSinceEffectStarted |= start.at() > effectStartedAt && start.redelivered();
    }

    private void add(Finish finish) {
        if (!lane().transactional() || finish.startedAt() == effectStartedAt) {
            doneAt = Math.min(doneAt, finish.at());
        }
    }

    /** Whether it is a debounced message that is gone with no effect. The history of its key tells if that was right. */
    boolean replaced() {
        return lane() == Lane.DEBOUNCED && effects == 0 && !leftOver;
    }

    Lane lane() {
        return send.order().lane();
    }

    @Override
    public String toString() {
        return "message " + message + " (" + lane().queue() + ")";
    }
}
