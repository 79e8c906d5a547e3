package dev.txqueue.internal.store.postgres;

import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.Sending;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

final class PostgresSending implements Sending {

    private static final int CHUNK_MESSAGES = 5000;
    private static final int CHUNK_BYTES = 8 << 20;

    @Override
    public boolean isOwnSend(Session session, Sessions others, MessageRow row) {
        return !session.sql("own-send").with("id", row.id()).longs().isEmpty();
    }

    @Override
    public List<SendResult> insert(Session session, List<NewMessage> messages, QueuePolicies policies) {
        return areCopies(messages)
                ? insertCopies(session, messages, policies)
                : insertSets(session, messages, policies);
    }

    private static List<SendResult> insertCopies(Session session, List<NewMessage> copies, QueuePolicies policies) {
        NewMessage first = copies.get(0);
        boolean alone = session.autoCommits();
        String variant = alone ? "-alone" : "";
        Sql insert = copies.size() == 1 && first.options() == SendOptions.NONE
                ? first.content().bindTo(session.sql("insert-plain" + variant)).with("queue", first.destination())
                : first.bindTo(session.sql("insert-copies" + variant))
                        .with(
                                "queues",
                                copies.stream().map(NewMessage::destination).toList())
                        .with(
                                "dedupWindows",
                                copies.stream()
                                        .map(copy -> dedupWindow(copy, policies))
                                        .toList());
        return insert.execute(results -> {
            if (alone) {
                results.getMoreResults();
            }
            return Sql.rows(results, row -> result(session, row));
        });
    }

    private static List<SendResult> insertSets(Session session, List<NewMessage> messages, QueuePolicies policies) {
        List<SendResult> results = new ArrayList<>(messages.size());
        long firstStoredAt = 0;
        for (List<NewMessage> chunk : Sending.chunks(messages, CHUNK_MESSAGES, CHUNK_BYTES)) {
            results.addAll(Sql.asSet(chunk.stream()
                            .map(message -> message.bindTo(session.sql("insert-messages"))
                                    .with("dedupWindow", dedupWindow(message, policies)))
                            .toList())
                    .list(row -> result(session, row)));
            firstStoredAt = firstStoredAt == 0 ? session.now() : firstStoredAt;
        }
        session.setNow(firstStoredAt);
        return results;
    }

    /** One that waited for a key could commit after its sender had given up. */
    @Override
    public boolean isOneStatement(List<NewMessage> messages) {
        return messages.get(0).keyToClaim() == null && areCopies(messages);
    }

    /** That is one message, or the copies of one publish. */
    private static boolean areCopies(List<NewMessage> messages) {
        NewMessage first = messages.get(0);
        return messages.stream()
                .allMatch(message -> !message.toTopic()
                        && message.options() == first.options()
                        && message.content().equals(first.content()));
    }

    /** Writes only changes, so that a node can restart on a read-only database, and in one order, against deadlocks. */
    @Override
    public void shareLimits(Session session, List<Limit> limits) {
        List<Limit> stored =
                session.sql("send-limits").list(row -> new Limit(row.getString(1), row.getLong(2), row.getLong(3)));
        limits.stream()
                .filter(limit -> !stored.contains(limit))
                .sorted(Comparator.comparing(Limit::queue))
                .forEach(limit -> session.sql("save-send-limit")
                        .with("queue", limit.queue())
                        .with("dedupWindow", limit.dedupWindow())
                        .with("payloadBytes", limit.payloadBytes())
                        .later());
    }

    private static @Nullable Long dedupWindow(NewMessage message, QueuePolicies policies) {
        return message.keyToClaim() == null
                ? null
                : Micros.of(policies.of(message.destination()).dedupWindow());
    }

    private static SendResult result(Session session, ResultSet row) throws SQLException {
        session.setNow(row.getLong(3));
        return new SendResult(row.getLong(1), row.getBoolean(2));
    }
}
