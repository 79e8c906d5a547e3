package dev.txqueue.internal.store.admin;

import dev.txqueue.QueueRates;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every queue's pace, from the counts that the nodes have written. */
public final class Rates {

    private static final long WINDOW = Micros.of(Duration.ofMinutes(1));
    private static final long LATELY = Micros.of(Duration.ofSeconds(15));
    private static final QueueRates IDLE = new QueueRates(0, 0, null);

    private final Map<String, QueueRates> byQueue;

    private Rates(Map<String, QueueRates> byQueue) {
        this.byQueue = byQueue;
    }

    public static Rates read(Session session) {
        long until = Heartbeats.endOfReports(session);
        return new Rates(session
                .sql("read-rates")
                .with("since", until - WINDOW)
                .with("lately", until - LATELY)
                .with("until", until)
                .list(row -> Map.entry(row.getString(1), rates(row, until)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** Null if its counts may be among those that a node has lumped together. */
    public @Nullable QueueRates of(String queue) {
        return byQueue.getOrDefault(queue, byQueue.containsKey(Heartbeats.OTHER_QUEUES) ? null : IDLE);
    }

    /** Work that began within the window is not spread over the time before it. */
    private static QueueRates rates(ResultSet row, long until) throws SQLException {
        long calls = row.getLong(5);
        return new QueueRates(
                row.getLong(2) * 1e6 / LATELY,
                row.getLong(3) * 1e6 / Math.max(LATELY, until - row.getLong(4)),
                calls == 0 ? null : Micros.toDuration(row.getLong(6) / calls));
    }
}
