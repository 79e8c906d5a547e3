package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.lease.Leasing;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.util.StringUtils;

/** Leases and acks with plain statements, each for many messages. It locks messages only by primary key. */
public final class PortableLeasing implements Leasing {

    private static final long YOUNG_LEASE = Micros.of(Duration.ofMillis(250));

    private final String node;

    public PortableLeasing(String node) {
        this.node = node;
    }

    @Override
    public Exchange exchange(Session outer, List<StoredMessage> acks, List<Long> retired, List<Request> requests) {
        return outer.atomically(session -> {
            Set<Long> fenced = ack(session, acks);
            Sql.chunks(retired).forEach(tokens -> retire(session, tokens));
            List<Nudges> nudges = requests.stream()
                    .map(request -> Unblocking.run(session, request))
                    .toList();
            List<Grant> grants = new ArrayList<>();
            for (Request request : requests) {
                grants.add(new Grant(request, lease(session, request), nudges.get(grants.size())));
            }
            return new Exchange(session.now(), fenced, grants);
        });
    }

    /** Ids are matched to their own token only: a stale delivery and a fresh one of a message can meet in one batch. */
    @Override
    public Set<Long> ack(Session session, List<StoredMessage> messages) {
        List<StoredMessage> fenced = new ArrayList<>();
        messages.stream()
                .collect(Collectors.groupingBy(StoredMessage::token))
                .values()
                .forEach(run -> Sql.chunks(run).forEach(chunk -> fenced.addAll(deleteHeld(session, chunk))));
        List<Sql> nudges = messages.stream()
                .filter(message -> message.hasKeyOrGroup() && !fenced.contains(message))
                .map(message -> session.sql("nudge")
                        .with("due", session.now())
                        .with("queue", message.queue())
                        .with("orderingKey", message.orderingKey())
                        .with("group", message.group()))
                .toList();
        if (!nudges.isEmpty()) {
            Sql.runBatch(nudges);
        }
        return fenced.stream().map(StoredMessage::id).collect(Collectors.toSet());
    }

    @Override
    public Sweep sweep(Session session, List<String> queues) {
        long now = session.now();
        List<Head> heads = new ArrayList<>();
        for (String queue : queues) {
            heads.addAll(session.sql("heads")
                    .with("queue", queue)
                    .list(row -> new Head(queue, row.getInt(1), new Position(row.getLong(2), row.getLong(3)))));
        }
        return session.sql("sweep")
                .with("now", now)
                .single(row -> new Sweep(now, row.getBoolean(1), row.getBoolean(2), heads));
    }

    @Override
    public Set<Long> renew(Session outer, List<Long> tokens) {
        return outer.atomically(session -> {
            Set<Long> renewed = new HashSet<>();
            for (List<Long> chunk : Sql.chunks(tokens)) {
                List<Long> locked =
                        session.sql("try-lock-leases").with("tokens", chunk).longs();
                if (!locked.isEmpty()) {
                    session.sql("renew-leases")
                            .with("now", session.now())
                            .with("tokens", locked)
                            .update();
                    renewed.addAll(locked);
                }
            }
            return renewed;
        });
    }

    private List<StoredMessage> lease(Session session, Request request) {
        List<StoredMessage> messages = MessagePicker.run(session, request);
        for (List<StoredMessage> chunk : Sql.chunks(messages)) {
            session.sql("lease-messages")
                    .with("token", request.token())
                    .with("ids", ids(chunk))
                    .update();
        }
        if (!messages.isEmpty()) {
            session.sql("insert-lease")
                    .with("token", request.token())
                    .with("now", session.now())
                    .with("duration", request.duration())
                    .with("queue", request.queue())
                    .with("node", node)
                    .with("messageIds", StringUtils.collectionToCommaDelimitedString(ids(messages)))
                    .update();
        }
        return messages;
    }

    /** Returns those that were fenced off. A count does not say which they are, so then it starts again, singly. */
    private static List<StoredMessage> deleteHeld(Session session, List<StoredMessage> run) {
        if (run.size() > 1) {
            Savepoint before = session.onConnection("ack", Connection::setSavepoint);
            if (deleteAll(session, run)) {
                return List.of();
            }
            session.onConnection("ack", connection -> {
                connection.rollback(before);
                return true;
            });
        }
        return run.stream()
                .filter(message -> !deleteAll(session, List.of(message)))
                .toList();
    }

    private static boolean deleteAll(Session session, List<StoredMessage> run) {
        int deleted = session.sql("ack-messages")
                .with("ids", ids(run))
                .with("token", run.get(0).token())
                .update();
        return deleted == run.size();
    }

    /**
     * A failover may have lost the commits that settled a lease's messages, and a running message is found only through
     * its lease. So one that still holds any stays until it runs out.
     */
    private static void retire(Session session, List<Long> tokens) {
        record Retired(long token, Set<String> messageIds) {}
        List<Retired> locked = session.sql("try-lock-retired-leases")
                .with("tokens", tokens)
                .with("youngSince", session.now() - YOUNG_LEASE)
                .with("now", session.now())
                .list(row -> new Retired(row.getLong(1), StringUtils.commaDelimitedListToSet(row.getString(2))));
        List<Long> inDoubt = locked.stream()
                .flatMap(lease -> lease.messageIds().stream())
                .map(Long::valueOf)
                .toList();
        Set<Long> holders = new HashSet<>();
        Sql.chunks(inDoubt)
                .forEach(ids ->
                        holders.addAll(session.sql("holders").with("ids", ids).longs()));
        List<Long> empty = locked.stream()
                .map(Retired::token)
                .filter(token -> !holders.contains(token))
                .toList();
        if (!empty.isEmpty()) {
            session.sql("delete-leases").with("tokens", empty).update();
        }
    }

    private static List<Long> ids(List<StoredMessage> messages) {
        return messages.stream().map(StoredMessage::id).toList();
    }
}
