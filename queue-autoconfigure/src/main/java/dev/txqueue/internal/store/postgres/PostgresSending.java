package dev.txqueue.internal.store.postgres;

import dev.txqueue.CancelResult;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.Envelope;
import dev.txqueue.internal.message.Priorities;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.Sending;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

final class PostgresSending implements Sending {

    private static final int CHUNK_MESSAGES = 5000;
    private static final int CHUNK_BYTES = 8 << 20;

    @Override
    public List<SendResult> insert(Session session, Envelope envelope, List<Content> contents) {
        List<SendResult> results = new ArrayList<>(contents.size());
        if (contents.size() == 1 || envelope.unrouted()) {
            contents.forEach(content -> results.add(insertOne(session, envelope, content)));
        } else {
            while (results.size() < contents.size()) {
                results.addAll(insertMany(session, envelope, chunk(contents, results.size())));
            }
        }
        return results;
    }

    @Override
    public CancelResult cancel(Session session, String queue, String dedupKey) {
        return session.sql("cancel-by-key")
                .with("queue", queue)
                .with("key", dedupKey)
                .single(row -> {
                    CancelResult result = CancelResult.valueOf(row.getString(1));
                    if (result == CancelResult.CANCELLED) {
                        session.wake(queue, row.getLong(2));
                    }
                    return result;
                });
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

    private static SendResult insertOne(Session session, Envelope envelope, Content content) {
        boolean plain =
                content.ttl() == null && !content.atMostOnce() && envelope.equals(Envelope.plain(envelope.queue()));
        Sql sql = (plain
                        ? session.sql("insert-plain").with("queue", envelope.queue())
                        : options(session, envelope, content))
                .with("type", content.type())
                .with("codec", content.payload().codec())
                .with("headers", content.headers())
                .with("payload", content.payload().bytes());
        return sql.single(row -> {
            session.wake(envelope.queue(), envelope.wakeAt(row.getLong(2)));
            return new SendResult(row.getLong(1), !plain && row.getBoolean(3));
        });
    }

    private static Sql options(Session session, Envelope envelope, Content content) {
        return address(session.sql("insert-one"), envelope)
                .with("dedupKey", envelope.dedupKey())
                .with("dedupWindow", envelope.dedupWindow())
                .with("wantsReply", envelope.wantsReply())
                .with("unrouted", envelope.unrouted())
                .with("ttl", content.ttl())
                .with("atMostOnce", content.atMostOnce());
    }

    private static List<SendResult> insertMany(Session session, Envelope envelope, List<Content> contents) {
        boolean[] atMostOnce = new boolean[contents.size()];
        for (int i = 0; i < atMostOnce.length; i++) {
            atMostOnce[i] = contents.get(i).atMostOnce();
        }
        return address(session.sql("insert-many"), envelope)
                .with("state", envelope.startsBlocked() ? State.BLOCKED : State.WAITING)
                .with(
                        "ttls",
                        contents.stream()
                                .mapToLong(it -> Objects.requireNonNullElse(it.ttl(), 0L))
                                .toArray())
                .with("atMostOnce", atMostOnce)
                .with("types", contents.stream().map(Content::type).toArray(String[]::new))
                .with(
                        "codecs",
                        contents.stream().map(it -> it.payload().codec()).toArray(String[]::new))
                .with("headers", contents.stream().map(Content::headers).toArray(String[]::new))
                .with(
                        "payloads",
                        contents.stream().map(it -> it.payload().bytes()).toArray(byte[][]::new))
                .list(row -> {
                    session.wake(envelope.queue(), envelope.wakeAt(row.getLong(2)));
                    return new SendResult(row.getLong(1), false);
                });
    }

    private static Sql address(Sql sql, Envelope envelope) {
        return sql.with("queue", envelope.queue())
                .with("at", envelope.at())
                .with("delay", envelope.delay())
                .with("priority", Priorities.stored(envelope.priority()))
                .with("orderingKey", envelope.orderingKey())
                .with("group", envelope.group());
    }

    private static List<Content> chunk(List<Content> contents, int from) {
        int to = from;
        for (long bytes = 0; to < contents.size() && to - from < CHUNK_MESSAGES && bytes < CHUNK_BYTES; to++) {
            Content content = contents.get(to);
            bytes += StoredMessage.size(content.payload(), content.headers());
        }
        return contents.subList(from, to);
    }
}
