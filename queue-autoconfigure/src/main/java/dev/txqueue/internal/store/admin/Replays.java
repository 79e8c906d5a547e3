package dev.txqueue.internal.store.admin;

import dev.txqueue.Limits;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.store.Sender;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sends messages from history again. */
public final class Replays {

    private static final long MAX_PART_BYTES = 16 << 20;

    private final Sender sender;

    public Replays(Sender sender) {
        this.sender = sender;
    }

    /** Sends those that history still holds, in order of id, and reads only a few large payloads at a time. */
    public List<SendResult> replay(Session session, List<Long> ids) {
        Map<Long, Long> sizes = new TreeMap<>();
        session.sql("history-sizes")
                .in("ids", ids)
                .list(row -> Map.entry(row.getLong(1), row.getLong(2)))
                .forEach(size -> sizes.put(size.getKey(), size.getValue()));
        List<SendResult> results = new ArrayList<>();
        Iterator<Map.Entry<Long, Long>> rest = sizes.entrySet().iterator();
        while (rest.hasNext()) {
            List<Long> part = new ArrayList<>();
            for (long bytes = 0; bytes < MAX_PART_BYTES && rest.hasNext(); ) {
                Map.Entry<Long, Long> next = rest.next();
                part.add(next.getKey());
                bytes += next.getValue();
            }
            results.addAll(sender.send(
                    session,
                    session.sql("history-to-replay").in("ids", part).list(Replays::read).stream()
                            .filter(message -> !message.destination().startsWith(Limits.RESERVED_PREFIX))
                            .toList()));
        }
        return results;
    }

    /** Under its debounce key, an old payload would replace a newer one that waits. */
    private static NewMessage read(ResultSet row) throws SQLException {
        String orderingKey = row.getString("ordering_key");
        String group = row.getString("group_key");
        SendOptions options = SendOptions.NONE.priority(Inspection.priority(row));
        options = orderingKey == null ? options : options.orderingKey(orderingKey);
        options = group == null ? options : options.group(group);
        options = row.getBoolean("at_most_once") ? options.atMostOnce() : options;
        return NewMessage.toQueue(
                row.getString("queue"),
                options,
                new Content(
                        row.getString("type"),
                        row.getString("source_type"),
                        row.getString("headers"),
                        Inspection.payload(row)));
    }
}
