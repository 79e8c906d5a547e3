package dev.txqueue.internal.store.portable;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.MessageRows;
import dev.txqueue.internal.store.Nudges;
import dev.txqueue.internal.store.Sending;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Sends with plain statements. It locks only by primary key, so it takes no gap lock at any isolation. */
public abstract class PortableSending implements Sending {

    private static final int CHUNK_MESSAGES = 1000;
    private static final int CHUNK_BYTES = 256 << 10;

    private record Key(String queue, String key) {}

    /**
     * Returns, for each of these keys that is taken, the id of the message that has it, or 0 if that is out of sight.
     * The rows of the others are locked for the caller to assign.
     */
    protected abstract Map<String, Long> claim(Session session, String queue, SortedSet<String> keys);

    /** A dirty read shows what an open transaction has sent, and nothing that has gone. */
    @Override
    public boolean isOwnSend(Session session, Sessions others, MessageRow row) {
        return others.call(other -> other.onConnection("signal", connection -> {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            try {
                MessageRow now = MessageRows.peek(other, List.of(row.id())).get(row.id());
                return now != null && now.queue().equals(row.queue());
            } finally {
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            }
        }));
    }

    @Override
    public List<SendResult> insert(Session session, List<NewMessage> messages, QueuePolicies policies) {
        Map<Key, Long> holders = claim(session, messages);
        Set<Key> taken = new HashSet<>(holders.keySet());
        List<Boolean> stored = messages.stream()
                .map(message -> key(message).map(taken::add).orElse(true))
                .toList();
        Iterator<Long> ids = store(
                        session,
                        IntStream.range(0, messages.size())
                                .filter(stored::get)
                                .mapToObj(messages::get)
                                .toList())
                .iterator();

        List<SendResult> results = new ArrayList<>(messages.size());
        for (NewMessage message : messages) {
            Optional<Key> key = key(message);
            boolean duplicate = !stored.get(results.size());
            long id = duplicate ? requireNonNull(holders.get(key.orElseThrow())) : ids.next();
            if (key.isPresent() && holders.putIfAbsent(key.get(), id) == null) {
                DedupKeys.sql(
                                session,
                                "assign-dedup-key",
                                message.destination(),
                                key.get().key())
                        .with("id", id)
                        .with(
                                "expires",
                                session.now()
                                        + Micros.of(policies.of(message.destination())
                                                .dedupWindow()))
                        .later();
            }
            results.add(new SendResult(id, duplicate));
        }
        session.flush();
        return results;
    }

    /** In one order, so that two senders cannot deadlock. */
    private Map<Key, Long> claim(Session session, List<NewMessage> messages) {
        Map<String, SortedSet<String>> keys = new TreeMap<>();
        messages.forEach(message -> key(message)
                .ifPresent(key -> keys.computeIfAbsent(key.queue(), unused -> new TreeSet<>())
                        .add(key.key())));
        Map<Key, Long> holders = new HashMap<>();
        keys.forEach((queue, ofQueue) ->
                claim(session, queue, ofQueue).forEach((key, id) -> holders.put(new Key(queue, key), id)));
        return holders;
    }

    private static Optional<Key> key(NewMessage message) {
        return Optional.ofNullable(message.keyToClaim()).map(key -> new Key(message.destination(), key));
    }

    private static List<Long> store(Session session, List<NewMessage> messages) {
        List<Long> ids = new ArrayList<>(messages.size());
        for (List<NewMessage> chunk : Sending.chunks(messages, CHUNK_MESSAGES, CHUNK_BYTES)) {
            ids.addAll(Sql.insertAll(
                    chunk.stream().map(message -> row(session, message)).toList()));
        }
        messages.stream()
                .filter(message -> message.initialState() == State.BLOCKED)
                .map(message -> Map.entry(message.lane(), message.options().wakeAt(session.now())))
                .distinct()
                .forEach(nudge -> Nudges.add(session, nudge.getKey(), nudge.getValue()));
        return ids;
    }

    private static Sql row(Session session, NewMessage message) {
        long now = session.now();
        long due = message.options().dueAt(now);
        Duration ttl = message.options().ttl();
        Duration longestWait = message.options().longestWait();
        return message.bindTo(session.sql("insert-message"))
                .with("now", now)
                .with("due", Math.max(due, now))
                .with("expires", ttl == null ? null : due + Micros.of(ttl))
                .with("debounceBy", longestWait == null ? null : now + Micros.of(longestWait))
                .with("died", message.toTopic() ? now : null)
                .with("reason", message.toTopic() ? DeadLetter.Reason.NO_SUBSCRIBER.name() : null)
                .with("size", message.content().size());
    }
}
