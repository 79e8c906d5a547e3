package dev.txqueue.internal.store.portable;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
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
    private final Unblocker unblocker;

    public PortableLeasing(String node, Unblocker unblocker) {
        this.unblocker = unblocker;
        this.node = node;
    }

    @Override
    public Exchange exchange(Session outer, List<StoredMessage> acks, List<Long> emptied, List<Request> requests) {
        return outer.atomically(session -> {
            Set<StoredMessage> fenced = ack(session, acks);
            retire(session, emptied);
            List<Unblocked> unblocked = requests.stream()
                    .map(request -> unblocker.unblock(session, request))
                    .toList();
            List<Grant> grants = new ArrayList<>();
            for (Request request : requests) {
                grants.add(lease(session, request, unblocked.get(grants.size())));
            }
            return new Exchange(session.now(), fenced, grants);
        });
    }

    /** Ids are matched to their own token only: a stale delivery and a fresh one of a message can meet in one batch. */
    @Override
    public Set<StoredMessage> ack(Session session, List<StoredMessage> messages) {
        Set<StoredMessage> fenced = new HashSet<>();
        messages.stream()
                .collect(Collectors.groupingBy(StoredMessage::token))
                .values()
                .forEach(run -> Sql.chunks(run).forEach(chunk -> fenced.addAll(deleteHeld(session, chunk))));
        messages.stream()
                .filter(message -> message.takesTurns() && !fenced.contains(message))
                .forEach(message -> Nudges.addQuietly(session, message.lane(), session.now()));
        session.flush();
        return fenced;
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
                .single(row -> new Sweep(now, row.getBoolean(1), row.getBoolean(2), row.getLong(3), heads));
    }

    @Override
    public Set<Long> renew(Session outer, List<Long> tokens) {
        return outer.atomically(session -> {
            List<Long> locked =
                    session.sql("try-lock-leases").in("tokens", tokens).longs();
            session.sql("renew-leases")
                    .with("now", session.now())
                    .in("tokens", locked)
                    .update();
            return Set.copyOf(locked);
        });
    }

    private Grant lease(Session session, Request request, Unblocked unblocked) {
        MessagePicker picker = new MessagePicker(session, request);
        List<Long> ids = picker.pick();
        if (!ids.isEmpty()) {
            session.sql("lease-messages")
                    .with("token", request.token())
                    .in("ids", ids)
                    .update();
            session.sql("insert-lease")
                    .with("token", request.token())
                    .with("now", session.now())
                    .with("duration", request.duration())
                    .with("queue", request.queue())
                    .with("node", node)
                    .with("messageIds", StringUtils.collectionToCommaDelimitedString(ids))
                    .update();
        }
        return new Grant(request, MessageRows.read(session, ids), unblocked, picker.leftSize());
    }

    /** Returns those that were fenced off. A count does not say which they are, so then it starts again, singly. */
    private static List<StoredMessage> deleteHeld(Session session, List<StoredMessage> run) {
        if (run.size() > 1) {
            Runnable undo = session.savepoint();
            if (deleteAll(session, run)) {
                return List.of();
            }
            undo.run();
        }
        return run.stream()
                .filter(message -> !deleteAll(session, List.of(message)))
                .toList();
    }

    private static boolean deleteAll(Session session, List<StoredMessage> run) {
        int deleted = session.sql("ack-messages")
                .in("ids", MessageRows.ids(run))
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
                .in("tokens", tokens)
                .with("youngSince", session.now() - YOUNG_LEASE)
                .with("now", session.now())
                .list(row -> new Retired(row.getLong(1), StringUtils.commaDelimitedListToSet(row.getString(2))));
        List<Long> inDoubt = locked.stream()
                .flatMap(lease -> lease.messageIds().stream())
                .map(Long::valueOf)
                .toList();
        Set<Long> holders = Set.copyOf(session.sql("holders").in("ids", inDoubt).longs());
        List<Long> empty = locked.stream()
                .map(Retired::token)
                .filter(token -> !holders.contains(token))
                .toList();
        session.sql("delete-leases").in("tokens", empty).update();
    }
}
