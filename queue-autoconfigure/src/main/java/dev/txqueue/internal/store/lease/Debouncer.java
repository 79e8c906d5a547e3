package dev.txqueue.internal.store.lease;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.WorkflowJournal;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Merges the waiting messages of each debounce key into the latest, and unblocks that when its time has come. It
 * replaces only what it sees committed, by a message that has yet to start, so a run follows every send.
 */
public final class Debouncer {

    /** A key that was sent to while no worker ran is merged over several leases, so that none takes long. */
    private static final int MAX_ROWS = 5000;

    private final Transitions transitions;
    private final Cancellations cancellations;

    public Debouncer(Transitions transitions, Cancellations cancellations) {
        this.transitions = transitions;
        this.cancellations = cancellations;
    }

    /** Call it under the queue's lock. Returns how many messages it unblocked. */
    int merge(Session session, String queue, List<String> keys) {
        int unblocked = 0;
        for (List<String> some : Sql.chunks(keys)) {
            List<MessageRow> seen = session.sql("debounced-messages")
                    .with("queue", queue)
                    .in("keys", some)
                    .with("limit", MAX_ROWS)
                    .list(MessageRow::new);
            Step step = new Step(session, seen);
            unblocked += step.unblocked;
            cancellations.end(session, step.replaced, Outcome.REPLACED);
            if (!step.seesAll) {
                long again = session.now() + (step.replaced.isEmpty() ? Unblocker.RETRY_LOCKED : 0);
                some.forEach(key -> Nudges.add(session, new Lane(queue, null, null, key), again));
            }
        }
        return unblocked;
    }

    private static boolean isLockedInPlace(MessageRow seen, Map<Long, MessageRow> locked) {
        MessageRow row = locked.get(seen.id());
        return row != null && row.queue().equals(seen.queue());
    }

    /** What comes of one read of some keys' messages. */
    private final class Step {

        private final Session session;
        private final boolean seesAll;
        private final List<MessageRow> replaced = new ArrayList<>();
        private final Set<Long> begunWorkflows;
        private int unblocked;

        Step(Session session, List<MessageRow> seen) {
            this.session = session;
            this.seesAll = seen.size() < MAX_ROWS;
            Map<Long, MessageRow> locked = MessageRows.tryLock(
                    session,
                    MessageRows.ids(seen.stream().filter(MessageRow::isWaiting).toList()));
            this.begunWorkflows =
                    WorkflowJournal.lastEntries(session, locked.values()).keySet();
            seen.stream().collect(Collectors.groupingBy(MessageRow::lane)).forEach((lane, rows) -> {
                if (rows.stream().anyMatch(row -> row.isWaiting() && !isLockedInPlace(row, locked))) {
                    // A lease or a cancel has it, and either may yet roll back. Or it has been moved since it was read.
                    Nudges.add(session, lane, session.now() + Unblocker.RETRY_LOCKED);
                } else {
                    merge(rows.stream()
                            .map(row -> locked.getOrDefault(row.id(), row))
                            .toList());
                }
            });
        }

        /**
         * A workflow that has begun counts as running until it ends, through its waits and retries. So does a message
         * that will end without a run, since it must replace none.
         */
        private boolean countsAsRunning(MessageRow row) {
            return begunWorkflows.contains(row.id()) || row.cancelled() || (row.atMostOnce() && row.started());
        }

        /** Returns whether any runs, or counts as running. */
        private boolean keepRunning(List<MessageRow> ofKey) {
            List<MessageRow> begun =
                    ofKey.stream().filter(this::countsAsRunning).toList();
            if (ofKey.stream().anyMatch(row -> row.state() == State.RUNNING)) {
                return true;
            }
            if (!begun.isEmpty() && begun.stream().allMatch(row -> row.state() == State.BLOCKED)) {
                MessageRow first = begun.get(0);
                transitions.debounce(session, first, first.dueAt(), first.debounceBy(), true);
                session.wake(first.queue(), first.dueAt());
                unblocked++;
            }
            return !begun.isEmpty();
        }

        private void merge(List<MessageRow> ofKey) {
            // The end of a running message brings another nudge.
            boolean running = keepRunning(ofKey);
            List<MessageRow> waiting = ofKey.stream()
                    .filter(row -> row.isWaiting() && !countsAsRunning(row))
                    .sorted(Comparator.comparingLong(MessageRow::id))
                    .toList();
            if (waiting.isEmpty()) {
                return;
            }
            MessageRow latest = waiting.get(waiting.size() - 1);
            replaced.addAll(waiting.subList(0, waiting.size() - 1));

            // A message that has had a run has had its wait, and does not shorten that of the next.
            OptionalLong longestWaitEnds = waiting.stream()
                    .filter(row -> !row.started() && row.attempts() == 0)
                    .mapToLong(MessageRow::debounceBy)
                    .min();
            long now = session.now();
            long dueAt = Math.min(latest.dueAt(), longestWaitEnds.orElse(Long.MAX_VALUE));

            boolean mayStart = dueAt <= now && !running && seesAll;
            if (mayStart) {
                // It takes the place in line of one that it replaces, or a key that is never quiet would never run.
                dueAt = waiting.stream()
                        .filter(row -> row.state() == State.WAITING)
                        .mapToLong(MessageRow::dueAt)
                        .min()
                        .orElse(now);
                unblocked++;
            } else if (dueAt > now) {
                Nudges.add(session, latest, dueAt);
            }
            transitions.debounce(session, latest, dueAt, longestWaitEnds.orElse(latest.debounceBy()), mayStart);
        }
    }
}
