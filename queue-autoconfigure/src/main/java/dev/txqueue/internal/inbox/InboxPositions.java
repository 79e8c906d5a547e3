package dev.txqueue.internal.inbox;

import dev.txqueue.internal.jdbc.Session;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Where one queue's inbox has got to in each source. A broker may forget that, or never keep it. */
record InboxPositions(String queue) {

    Map<String, String> read(Session session) {
        return session
                .sql("inbox-positions")
                .with("queue", queue)
                .list(row -> Map.entry(row.getString("source"), row.getString("reached")))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Writes in one order, so that two nodes cannot deadlock while a partition moves between them. */
    void save(Session session, Map<String, String> positions) {
        new TreeMap<>(positions)
                .forEach((source, reached) -> session.sql("save-inbox-position")
                        .with("queue", queue)
                        .with("source", source)
                        .with("reached", reached)
                        .later());
    }
}
