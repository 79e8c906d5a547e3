package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A group's messages of one priority. */
record GroupLine(String group, int priority) {

    record Entry(GroupLine line, int state, int tier, Position position, long size) {

        long id() {
            return position.id();
        }
    }

    /** Reads these listings in one statement and without locks. A line's ready messages come first, each kind in turn. */
    static Map<GroupLine, List<Entry>> list(List<Sql> listings) {
        return Sql.listAll(
                        listings,
                        row -> new Entry(
                                new GroupLine(row.getString(1), row.getInt(2)),
                                row.getInt(3),
                                row.getInt(4),
                                new Position(row.getLong(5), row.getLong(6)),
                                row.getLong(7)))
                .stream()
                .sorted(Comparator.comparingInt(Entry::state).thenComparing(Entry::position))
                .collect(Collectors.groupingBy(Entry::line));
    }

    /** Asks for its first messages that are due and in this state. */
    Sql listing(Session session, String queue, int state, long limit) {
        return session.sql("due-in-group")
                .with("queue", queue)
                .with("group", group)
                .with("priority", priority)
                .with("state", state)
                .with("now", session.now())
                .with("limit", limit);
    }
}
