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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

final class PostgresSending implements Sending {

    private static final int CHUNK_MESSAGES = 5000;
    private static final int CHUNK_BYTES = 8 << 20;

    @Override
    public boolean isOwnSend(Session session, Sessions others, MessageRow row) {
        return !session.sql("own-send").with("id", row.id()).longs().isEmpty();
    }

    @Override
    public List<SendResult> insert(Session session, List<NewMessage> messages, QueuePolicies policies) {
        Sql.Row<SendResult> result = row -> {
            session.setNow(row.getLong(3));
            return new SendResult(row.getLong(1), row.getBoolean(2));
        };
        if (isOneStatement(messages)) {
            NewMessage first = messages.get(0);
            boolean alone = session.autoCommits();
            Sql insert = messages.size() == 1 && first.options() == SendOptions.NONE
                    ? first.content()
                            .bindTo(session.sql(alone ? "insert-plain-alone" : "insert-plain"))
                            .with("queue", first.destination())
                    : first.bindTo(session.sql(alone ? "insert-copies-alone" : "insert-copies"))
                            .with(
                                    "queues",
                                    messages.stream()
                                            .map(NewMessage::destination)
                                            .toList());
            return insert.execute(results -> {
                if (alone) {
                    results.getMoreResults();
                }
                return Sql.rows(results, result);
            });
        }
        List<SendResult> results = new ArrayList<>(messages.size());
        long firstStoredAt = 0;
        for (List<NewMessage> chunk : Sending.chunks(messages, CHUNK_MESSAGES, CHUNK_BYTES)) {
            results.addAll(Sql.asSet(chunk.stream()
                            .map(message -> row(session, message, policies))
                            .toList())
                    .list(result));
            firstStoredAt = firstStoredAt == 0 ? session.now() : firstStoredAt;
        }
        session.setNow(firstStoredAt);
        return results;
    }

    /** That is one message, or the copies of one publish. */
    @Override
    public boolean isOneStatement(List<NewMessage> messages) {
        NewMessage first = messages.get(0);
        return first.keyToClaim() == null
                && messages.stream()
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

    private static Sql row(Session session, NewMessage message, QueuePolicies policies) {
        return message.bindTo(session.sql("insert-messages"))
                .with(
                        "dedupWindow",
                        message.keyToClaim() == null
                                ? null
                                : Micros.of(policies.of(message.destination()).dedupWindow()));
    }
}
