package dev.txqueue.internal.store.admin;

import dev.txqueue.DeadLetter;
import dev.txqueue.MessageFilter;
import dev.txqueue.MessageState;
import dev.txqueue.MessageSummary;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.payload.Headers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A walk over index ranges, a window at a time. The filter is applied here and not in SQL, where one that matches
 * little would make a single statement read everything.
 */
public final class MessageScan {

    /** A message that matches, and the place after it. */
    public record Hit(MessageSummary message, boolean holdsKey, ScanPlace place) {}

    /**
     * What one read has found.
     *
     * @param read how many rows were looked at
     * @param next where the walk goes on, or null at its end
     */
    public record Window(List<Hit> hits, int read, @Nullable ScanPlace next) {}

    private enum Index {
        MESSAGES("scan-messages"),
        QUEUE_MESSAGES("scan-queue-messages"),
        RUNNING("scan-running"),
        READY("scan-waiting"),
        SCHEDULED("scan-waiting"),
        BLOCKED("scan-blocked"),
        DEAD("scan-dead"),
        ORDERING_KEY("scan-ordering-key"),
        GROUP("scan-group"),
        DEDUP_KEY("scan-dedup-key"),
        IDS("scan-ids"),
        DEAD_IDS("scan-ids-oldest-first"),
        HISTORY_IDS("scan-history-ids"),
        HISTORY("scan-history"),
        QUEUE_HISTORY("scan-queue-history"),
        OLD_HISTORY_IDS("scan-history-ids-oldest-first"),
        OLD_HISTORY("scan-history-oldest-first"),
        OLD_QUEUE_HISTORY("scan-queue-history-oldest-first");

        private final String statement;

        Index(String statement) {
            this.statement = statement;
        }

        boolean isHistory() {
            return statement.contains("history");
        }

        boolean isNewestFirst() {
            return (isHistory() && !statement.endsWith("oldest-first"))
                    || this == MESSAGES
                    || this == QUEUE_MESSAGES
                    || this == IDS;
        }
    }

    private record Range(Index index, int tier) {}

    private final MessageFilter filter;
    private final List<Range> ranges = new ArrayList<>();

    private MessageScan(MessageFilter filter, Stream<Index> indexes) {
        this.filter = filter;
        indexes.forEach(index -> {
            int lastTier = index == Index.READY || index == Index.SCHEDULED ? Position.SUSPECTS : 0;
            for (int tier = 0; tier <= lastTier; tier++) {
                ranges.add(new Range(index, tier));
            }
        });
        if (filter.states().contains(MessageState.DONE)
                && ranges.stream().noneMatch(range -> range.index().isHistory())) {
            Index history = filter.queue() == null ? Index.HISTORY : Index.QUEUE_HISTORY;
            ranges.add(new Range(filter.ids() == null ? history : Index.HISTORY_IDS, 0));
        }
    }

    /** Through the narrowest indexes. A message that changes its state meanwhile may be met twice, or not at all. */
    public static MessageScan quickest(MessageFilter filter) {
        Set<MessageState> states = filter.states();
        if (states.equals(Set.of(MessageState.DONE))) {
            return new MessageScan(filter, Stream.empty());
        }
        if (filter.ids() != null) {
            return new MessageScan(filter, Stream.of(isOnlyDead(filter) ? Index.DEAD_IDS : Index.IDS));
        }
        if (filter.queue() == null) {
            return new MessageScan(filter, Stream.of(Index.MESSAGES));
        }
        if (filter.key() != null && !isOnlyDead(filter)) {
            return new MessageScan(filter, Stream.of(Index.DEDUP_KEY, Index.ORDERING_KEY, Index.GROUP));
        }
        return new MessageScan(
                filter,
                Stream.of(Index.RUNNING, Index.READY, Index.SCHEDULED, Index.BLOCKED, Index.DEAD)
                        .filter(index -> states.contains(MessageState.valueOf(index.name()))
                                // A group's delayed messages wait among the blocked.
                                || (index == Index.BLOCKED && states.contains(MessageState.SCHEDULED))));
    }

    /**
     * By id, so that no change of state hides a message. The newest come first: deleting the head of an ordering key
     * any sooner would let those behind it run.
     */
    public static MessageScan forDeletion(MessageFilter filter) {
        boolean narrow = isOnlyDead(filter) || filter.states().equals(Set.of(MessageState.DONE));
        return narrow || filter.queue() == null || filter.ids() != null
                ? quickest(filter)
                : new MessageScan(filter, Stream.of(Index.QUEUE_MESSAGES));
    }

    /** History alone, oldest first. */
    public static MessageScan ofHistory(MessageFilter filter) {
        Index index = filter.queue() == null ? Index.OLD_HISTORY : Index.OLD_QUEUE_HISTORY;
        return new MessageScan(filter, Stream.of(filter.ids() == null ? index : Index.OLD_HISTORY_IDS));
    }

    /** Those of a few ids that match, whichever ids the filter names. */
    static Set<Long> matching(Session session, MessageFilter filter, List<Long> candidates) {
        Set<Long> matching = new HashSet<>();
        ScanPlace place = candidates.isEmpty() ? null : ScanPlace.START;
        while (place != null) {
            Window window = quickest(filter.withIds(candidates)).read(session, place, candidates.size() + 1);
            window.hits().forEach(hit -> matching.add(hit.message().id()));
            place = window.next();
        }
        return matching;
    }

    public Window read(Session session, ScanPlace after, int size) {
        if (after.range() >= ranges.size()) {
            throw new IllegalArgumentException("The cursor belongs to another filter");
        }
        Index index = ranges.get(after.range()).index();
        long now = session.now();
        List<Hit> hits = new ArrayList<>();
        List<Long> ids = nextIds(index, after, size);
        Sql statement = statement(session, after, size);
        List<ScanPlace> places = (ids == null ? statement : statement.in("ids", ids)).list(row -> {
            int state = index.isHistory() ? 0 : row.getInt("state");
            ScanPlace place = new ScanPlace(
                    after.range(), state, row.getInt("priority"), row.getLong("due_at"), row.getLong("id"));
            MessageSummary message = summary(row, index.isHistory(), now);
            boolean lapsed = index.isHistory() && row.getLong("keep_until") <= now;
            if (!lapsed && !isInAnotherRange(index, message) && matches(message, row.getString("headers"))) {
                hits.add(new Hit(message, state == State.DEAD_HOLDING_KEY, place));
            }
            return place;
        });
        ScanPlace nextRange = after.range() + 1 < ranges.size() ? ScanPlace.startOf(after.range() + 1) : null;
        if (ids != null && ids.size() == size) {
            return new Window(hits, size, new ScanPlace(after.range(), 0, 0, 0, ids.get(size - 1)));
        }
        Window window = new Window(hits, places.size(), places.size() == size ? places.get(size - 1) : nextRange);
        return filter.text() == null ? window : TextSearch.narrow(session, window, filter.text());
    }

    /** A window of the filter's ids, if it names any. SQL cannot cut it, since a long list takes several statements. */
    private @Nullable List<Long> nextIds(Index index, ScanPlace after, int size) {
        Set<Long> ids = filter.ids();
        Comparator<Long> order = index.isNewestFirst() ? Comparator.reverseOrder() : Comparator.naturalOrder();
        return ids == null
                ? null
                : ids.stream()
                        .filter(id -> id > 0 && (after.id() == 0 || order.compare(id, after.id()) > 0))
                        .sorted(order)
                        .limit(size)
                        .toList();
    }

    private Sql statement(Session session, ScanPlace after, int size) {
        Range range = ranges.get(after.range());
        Index index = range.index();
        boolean fromNow = index == Index.SCHEDULED && after.dueAt() <= session.now();
        boolean fromTop = fromNow || (index.isNewestFirst() && after.id() == 0);
        return session.sql(index.statement)
                .with("queue", filter.queue())
                .with("key", filter.key())
                .with("headers", headerPattern())
                .with("tier", range.tier())
                .with("state", after.state())
                .with("priority", after.priority())
                .with("due", fromNow ? session.now() : after.dueAt())
                .with("id", fromTop ? Long.MAX_VALUE : after.id())
                .with("until", index == Index.READY ? session.now() : Long.MAX_VALUE)
                .with("limit", size);
    }

    /** Saves fetching headers that lack the name. Only its plain beginning needs no escaping in JSON or in LIKE. */
    private String headerPattern() {
        return Stream.concat(filter.headers().keySet().stream(), filter.headerNames().stream())
                .findFirst()
                .map(name -> "%\"" + name.split("[^A-Za-z0-9.-]", 2)[0] + "%")
                .orElse("");
    }

    private boolean isInAnotherRange(Index index, MessageSummary message) {
        String key = filter.key();
        return index == Index.DEDUP_KEY
                && key != null
                && (key.equals(message.orderingKey()) || key.equals(message.group()));
    }

    private boolean matches(MessageSummary message, @Nullable String headers) {
        String key = filter.key();
        return filter.states().contains(message.state())
                && (filter.queue() == null || filter.queue().equals(message.queue()))
                && (filter.type() == null || filter.type().equals(message.type()))
                && (key == null
                        || key.equals(message.orderingKey())
                        || key.equals(message.group())
                        || key.equals(message.dedupKey())
                        || key.equals(message.debounceKey()))
                && (filter.sent() == null || filter.sent().contains(message.enqueuedAt()))
                && (filter.ended() == null || filter.ended().contains(message.endedAt()))
                && (filter.errorGroup() == null
                        || (message.state() == MessageState.DEAD
                                && ErrorPattern.isInGroup(message, filter.errorGroup())))
                && hasHeaders(Headers.read(headers));
    }

    private boolean hasHeaders(Map<String, String> headers) {
        return headers.entrySet().containsAll(filter.headers().entrySet())
                && headers.keySet().containsAll(filter.headerNames());
    }

    private static boolean isOnlyDead(MessageFilter filter) {
        return filter.states().equals(Set.of(MessageState.DEAD));
    }

    private static MessageSummary summary(ResultSet row, boolean done, long now) throws SQLException {
        DeadLetter.Reason reason = done ? null : Inspection.reason(row);
        long endedAt = row.getLong(done ? "ended_at" : "died_at");
        return new MessageSummary(
                row.getLong("id"),
                row.getString("queue"),
                done ? MessageState.DONE : Inspection.state(row, now),
                row.getString("type"),
                Inspection.priority(row),
                row.getString("ordering_key"),
                row.getString("group_key"),
                Inspection.key(row, false),
                Inspection.key(row, true),
                Micros.toInstant(row.getLong("enqueued_at")),
                Micros.toInstant(row.getLong("due_at")),
                endedAt == 0 ? null : Micros.toInstant(endedAt),
                row.getInt("attempts"),
                reason,
                reason == null ? null : Inspection.lastError(row));
    }
}
