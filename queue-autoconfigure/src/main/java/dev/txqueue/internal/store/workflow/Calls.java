package dev.txqueue.internal.store.workflow;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Ending;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Transitions;
import dev.txqueue.internal.store.WorkflowJournal;
import dev.txqueue.observation.Outcome;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Ties workflows to the messages that they have sent as calls. A call's end writes only its own row and a nudge, so calls
 * that end together share no row. A workflow's end cancels its open calls, and waits for none of their locks.
 */
public final class Calls implements Transitions.EndListener {

    private static final String WATCHER = "workflow:";
    private static final int CANCELLED_AT_ONCE = 1000;

    /** One row of {@code workflow_call}. */
    public record Call(
            long id,
            boolean ended,
            @Nullable String error,
            @Nullable Encoded result) {

        public static Call read(ResultSet row) throws SQLException {
            String codec = row.getString(4);
            return new Call(
                    row.getLong(1),
                    row.getBoolean(2),
                    row.getString(3),
                    codec == null ? null : new Encoded(codec, row.getBytes(5)));
        }
    }

    private final Cancellations cancellations;
    private final Predicate<Session> hasFixedSnapshot;

    public Calls(Cancellations cancellations, Predicate<Session> hasFixedSnapshot) {
        this.cancellations = cancellations;
        this.hasFixedSnapshot = hasFixedSnapshot;
    }

    /** The {@link SendOptions#watcher} of a workflow's calls. */
    public static String watcherFor(long workflow) {
        return WATCHER + workflow;
    }

    /** The workflow that sent a message as a call, if one did. */
    public static OptionalLong parentOf(MessageRow message) {
        String watcher = message.watcher();
        return watcher != null && watcher.startsWith(WATCHER)
                ? OptionalLong.of(Long.parseLong(watcher, WATCHER.length(), watcher.length(), 10))
                : OptionalLong.empty();
    }

    /** Notes a call that has just been sent. */
    public static void open(Session session, long workflow, long call) {
        session.sql("insert-call").with("workflow", workflow).with("call", call).later();
    }

    /** Some of a workflow's ended calls, or of its open ones, by id. */
    public static List<Call> read(Session session, long workflow, boolean ended, long from, long to, int limit) {
        return session.sql("read-calls")
                .with("workflow", workflow)
                .with("ended", ended)
                .with("from", from)
                .with("to", to)
                .with("limit", limit)
                .list(Call::read);
    }

    /** How large the results or errors of some ended calls are, by id. */
    public static List<Integer> sizes(Session session, long workflow, long from, long to, int limit) {
        return session.sql("call-sizes")
                .with("workflow", workflow)
                .with("from", from)
                .with("to", to)
                .with("limit", limit)
                .list(row -> row.getInt(1));
    }

    @Override
    public void ended(Session session, List<Ending> endings) {
        // A dead letter that is discarded has ended as a call already.
        endCalls(
                session,
                endings.stream()
                        .filter(ending -> parentOf(ending.message()).isPresent()
                                && !ending.message().isDead())
                        .toList());
        Map<Long, String> queues = new HashMap<>();
        List<Long> signalled = new ArrayList<>();
        for (Ending ending : endings) {
            MessageRow row = ending.message();
            if (mayLeaveCalls(session, ending)) {
                if (mustLeaveToWorker(session, ending)) {
                    WorkflowJournal.nudge(session, row.queue(), row.id(), session.now());
                } else {
                    queues.put(row.id(), row.queue());
                }
            }
            if (ending.outcome() != Outcome.DEAD
                    && ending.error() != null
                    && !row.mayHaveJournal()
                    && row.dedupKey() != null
                    && !row.isDebounced()) {
                signalled.add(row.id());
            }
        }
        if (!session.isCallers()) {
            // A message that never ran has no journal to erase, but may have had signals.
            WorkflowJournal.erase(session, signalled);
        }
        cancelOpen(session, queues);
    }

    /**
     * A fixed snapshot may not show the calls, and could not lock one that has changed since. And a cancelled call's own
     * calls get another transaction, since a tree of them may have any size and depth.
     */
    private boolean mustLeaveToWorker(Session session, Ending ending) {
        return hasFixedSnapshot.test(session)
                || (ending.outcome() == Outcome.CANCELLED
                        && parentOf(ending.message()).isPresent());
    }

    /**
     * Cancels some open calls of workflows that are gone, and leaves nudges for the rest.
     *
     * @param queues those of the workflows, by id
     */
    void cancelOpen(Session session, Map<Long, String> queues) {
        Map<Long, Long> parents = new TreeMap<>();
        session
                .sql("calls-to-cancel")
                .in("ids", queues.keySet())
                .with("limit", CANCELLED_AT_ONCE)
                .list(row -> Map.entry(row.getLong(2), row.getLong(1)))
                .stream()
                .limit(CANCELLED_AT_ONCE)
                .forEach(call -> parents.put(call.getKey(), call.getValue()));
        Set<Long> unfinished = new HashSet<>();
        for (List<Long> ids : Sql.chunks(List.copyOf(parents.keySet()))) {
            Map<Long, MessageRow> locked = new HashMap<>(MessageRows.tryLock(session, ids));
            locked.values().removeIf(row -> !DedupKeys.tryLock(session, row.queue(), row.dedupKey()));
            MessageRows.busy(session, ids, locked).keySet().forEach(id -> unfinished.add(parents.get(id)));
            cancellations.cancel(session, locked.values());
            session.flush();
        }
        long delay = unfinished.isEmpty() ? 0 : Resumer.RETRY_LOCKED;
        (parents.size() == CANCELLED_AT_ONCE ? queues.keySet() : unfinished)
                .forEach(id ->
                        WorkflowJournal.nudge(session, requireNonNull(queues.get(id)), id, session.now() + delay));
    }

    /** A dead letter may go on, so its calls do. An ack leaves calls only where a deploy has removed the wait for them. */
    private static boolean mayLeaveCalls(Session session, Ending ending) {
        MessageRow row = ending.message();
        return switch (ending.outcome()) {
            case DEAD -> false;
            case ACKED -> row.mayHaveJournal() && !session.isCallers();
            default -> row.mayHaveJournal() || row.state() == State.RUNNING;
        };
    }

    /** The workflows are read for their queues, which an operator may have changed since the calls were sent. */
    private static void endCalls(Session session, List<Ending> endings) {
        Map<Long, MessageRow> workflows = MessageRows.peek(
                session,
                endings.stream()
                        .map(ending -> parentOf(ending.message()).orElseThrow())
                        .distinct()
                        .toList());
        for (Ending ending : endings) {
            long workflow = parentOf(ending.message()).orElseThrow();
            Encoded result = ending.result();
            session.sql(workflows.containsKey(workflow) ? "end-call" : "delete-open-call")
                    .with("workflow", workflow)
                    .with("call", ending.message().id())
                    .with("error", ending.error())
                    .with("codec", result == null ? null : result.codec())
                    .with("result", result == null ? null : result.bytes())
                    .later();
        }
        workflows.values().forEach(row -> WorkflowJournal.nudge(session, row.queue(), row.id(), session.now()));
    }
}
