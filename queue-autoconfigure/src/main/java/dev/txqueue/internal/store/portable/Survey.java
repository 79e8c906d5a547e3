package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.store.lease.Leasing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What is due for some requests, read in one statement and without locks. */
final class Survey {

    /** Beside the tiers of a {@link Position}, the mark of a queue's pause. */
    private static final int PAUSE = Position.TIERS;

    /** A message that is due, or else the mark of a nudge or a pause. */
    record Entry(String queue, int tier, Position position, long size) {}

    private final Map<String, List<Entry>> byQueue;

    /** @param pickers they say which tiers to list, from where and how far */
    Survey(Session session, List<MessagePicker> pickers) {
        List<Sql> queries = new ArrayList<>();
        for (MessagePicker picker : pickers) {
            Leasing.Request request = picker.request();
            List<Sql> listings = picker.listings(session);
            queries.addAll(listings);
            if (!listings.isEmpty()) {
                queries.add(sql(session, "survey-pause", request));
            }
            long nudgesFrom = request.after().get(Position.NUDGES).dueAt();
            if (nudgesFrom <= session.now()) {
                queries.add(sql(session, "survey-nudge", request).with("from", nudgesFrom));
            }
        }
        byQueue = Sql.listAll(
                        queries,
                        row -> new Entry(
                                row.getString(1),
                                row.getInt(2),
                                new Position(row.getLong(3), row.getLong(4)),
                                row.getLong(5)))
                .stream()
                .collect(Collectors.groupingBy(Entry::queue));
    }

    static Sql sql(Session session, String statement, Leasing.Request request) {
        return session.sql(statement).with("queue", request.queue()).with("now", session.now());
    }

    boolean isEmpty() {
        return byQueue.isEmpty();
    }

    boolean hasNudge(String queue) {
        return !of(queue, Position.NUDGES).isEmpty();
    }

    boolean isPaused(String queue) {
        return !of(queue, PAUSE).isEmpty();
    }

    List<Entry> of(String queue, int tier) {
        return byQueue.getOrDefault(queue, List.of()).stream()
                .filter(entry -> entry.tier() == tier)
                .sorted(Comparator.comparing(Entry::position))
                .toList();
    }
}
