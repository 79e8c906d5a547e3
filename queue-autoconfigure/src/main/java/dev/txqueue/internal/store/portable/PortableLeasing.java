package dev.txqueue.internal.store.portable;

import static java.util.Objects.requireNonNull;

import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Lane;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.Position;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.lease.Leasing;
import dev.txqueue.internal.store.lease.Unblocker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        List<MessagePicker> pickers = requests.stream().map(MessagePicker::new).toList();
        if (!acks.isEmpty() || !emptied.isEmpty()) {
            return outer.atomically(session -> {
                Set<StoredMessage> fenced = ackAndHandOn(session, acks);
                retire(session, emptied);
                List<Grant> grants = lease(session, pickers, new Survey(session, pickers));
                return new Exchange(session.now(), fenced, grants);
            });
        }
        // A poll that finds nothing is spared the six round trips that a transaction costs on InnoDB.
        long surveyedAt = outer.now();
        Survey survey = new Survey(outer, pickers);
        Function<Session, List<Grant>> leasing = session -> {
            session.setNow(surveyedAt);
            return lease(session, pickers, survey);
        };
        List<Grant> grants = survey.isEmpty() ? leasing.apply(outer) : outer.atomically(leasing);
        return new Exchange(outer.now(), Set.of(), grants);
    }

    @Override
    public Set<StoredMessage> ack(Session session, List<StoredMessage> messages) {
        Set<StoredMessage> fenced = delete(session, messages);
        nudge(session, messages.stream().filter(message -> !fenced.contains(message)));
        return fenced;
    }

    @Override
    public Sweep sweep(Session session, List<String> queues) {
        long now = session.now();
        List<Head> heads = session.sql("heads")
                .with("queues", queues.toArray(String[]::new))
                .list(row -> new Head(row.getString(1), row.getInt(2), new Position(row.getLong(3), row.getLong(4))));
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

    /** A key whose next message cannot be locked now gets a nudge, as does one that has none yet. */
    private Set<StoredMessage> ackAndHandOn(Session session, List<StoredMessage> acks) {
        // Locked before their successors are chosen, so that a move which brings an earlier one knows to look again.
        Set<Long> keyed = MessageRows.tryLock(
                        session,
                        MessageRows.ids(acks.stream()
                                .filter(it -> it.orderingKey() != null)
                                .toList()))
                .keySet();
        Map<Lane, MessageRow> successors = new HashMap<>();
        session.sql("lock-successors")
                .in("ids", keyed)
                .list(MessageRow::new)
                .forEach(row -> successors.put(row.lane(), row));
        Set<StoredMessage> fenced = delete(session, acks);
        List<StoredMessage> acked = acks.stream()
                .filter(it -> it.takesTurns() && !fenced.contains(it))
                .toList();
        unblocker.handOn(
                session,
                acked.stream()
                        .flatMap(it -> Stream.ofNullable(successors.get(it.lane())))
                        .toList());
        nudge(session, acked.stream().filter(it -> !successors.containsKey(it.lane())));
        return fenced;
    }

    private static void nudge(Session session, Stream<StoredMessage> acked) {
        acked.filter(StoredMessage::takesTurns)
                .map(StoredMessage::lane)
                .distinct()
                .forEach(lane -> Nudges.addQuietly(session, lane, session.now()));
        session.flush();
    }

    private List<Grant> lease(Session session, List<MessagePicker> pickers, Survey survey) {
        Map<String, Unblocked> unblocked = new HashMap<>();
        pickers.stream()
                .map(MessagePicker::request)
                .filter(request -> survey.hasNudge(request.queue()))
                .forEach(request -> unblocked.put(request.queue(), unblocker.unblock(session, request)));
        MessagePicker.pick(session, pickers, unblocked.isEmpty() ? survey : new Survey(session, pickers));

        List<Long> ids = new ArrayList<>();
        Set<Long> followers = new HashSet<>();
        for (MessagePicker picker : pickers) {
            List<Long> following = Followers.lock(session, picker);
            followers.addAll(following);
            List<Long> all =
                    Stream.concat(picker.picked().stream(), following.stream()).toList();
            if (ids.addAll(all)) {
                stamp(session, picker.request(), all);
            }
        }
        session.flush();
        Map<Long, List<StoredMessage>> leased = Leasing.byRequest(
                pickers.stream().map(MessagePicker::request).toList(), MessageRows.read(session, ids));
        return pickers.stream()
                .map(picker -> {
                    Request request = picker.request();
                    Map<Boolean, List<StoredMessage>> following =
                            leased.getOrDefault(request.token(), List.of()).stream()
                                    .collect(Collectors.partitioningBy(
                                            it -> followers.contains(it.id()),
                                            Collectors.toCollection(ArrayList::new)));
                    return new Grant(
                            request,
                            requireNonNull(following.get(false)),
                            requireNonNull(following.get(true)),
                            unblocked.getOrDefault(request.queue(), Unblocked.NONE),
                            picker.leftSize());
                })
                .toList();
    }

    private void stamp(Session session, Request request, List<Long> ids) {
        session.sql("lease-messages")
                .with("token", request.token())
                .in("ids", ids)
                .update();
        if (!request.apart()) {
            insertLease(session, request, request.token(), ids);
            return;
        }
        for (int i = 0; i < ids.size(); i++) {
            session.sql("move-to-lease")
                    .with("token", request.token() + i)
                    .with("id", ids.get(i))
                    .later();
            insertLease(session, request, request.token() + i, List.of(ids.get(i)));
        }
    }

    private void insertLease(Session session, Request request, long token, List<Long> ids) {
        session.sql("insert-lease")
                .with("token", token)
                .with("now", session.now())
                .with("duration", request.duration())
                .with("queue", request.queue())
                .with("node", node)
                .with("messageIds", StringUtils.collectionToCommaDelimitedString(ids))
                .later();
    }

    /** Returns those that were fenced off. */
    private static Set<StoredMessage> delete(Session session, List<StoredMessage> messages) {
        List<StoredMessage> byLease = messages.stream()
                .sorted(Comparator.comparingLong(StoredMessage::token))
                .toList();
        return Sql.chunks(byLease).stream()
                .flatMap(some -> deleteHeld(session, some).stream())
                .collect(Collectors.toSet());
    }

    /** A count does not say which were fenced off, so then it starts again, singly. */
    private static List<StoredMessage> deleteHeld(Session session, List<StoredMessage> messages) {
        if (messages.size() > 1) {
            Runnable undo = session.savepoint();
            if (messages.stream().collect(Collectors.groupingBy(StoredMessage::token)).values().stream()
                    .allMatch(run -> deleteAll(session, run))) {
                return List.of();
            }
            undo.run();
        }
        return messages.stream()
                .filter(message -> !deleteAll(session, List.of(message)))
                .toList();
    }

    /** Ids are matched to their own token only: a stale delivery and a fresh one of a message can meet in one batch. */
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
