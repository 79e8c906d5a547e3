package dev.txqueue.internal.store.portable;

import dev.txqueue.CancelResult;
import dev.txqueue.DeadLetter;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sql;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.Envelope;
import dev.txqueue.internal.message.Priorities;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.store.DedupKeys;
import dev.txqueue.internal.store.Endings;
import dev.txqueue.internal.store.MessageRow;
import dev.txqueue.internal.store.Replies;
import dev.txqueue.internal.store.Sending;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;

/** Sends and cancels with plain statements. It locks only by primary key, so it takes no gap lock at any isolation. */
public final class PortableSending implements Sending {

    private static final int CHUNK_MESSAGES = 1000;
    private static final int CHUNK_BYTES = 256 << 10;

    private final DedupKeys dedupKeys;

    public PortableSending(DedupKeys dedupKeys) {
        this.dedupKeys = dedupKeys;
    }

    @Override
    public List<SendResult> insert(Session session, Envelope envelope, List<Content> contents) {
        String key = envelope.dedupKey();
        if (key == null || envelope.unrouted()) {
            return store(session, envelope, contents);
        }
        OptionalLong original = dedupKeys.claim(session, envelope.queue(), key);
        if (original.isPresent()) {
            return List.of(new SendResult(original.getAsLong(), true));
        }
        List<SendResult> results = store(session, envelope, contents);
        DedupKeys.sql(session, "assign-dedup-key", envelope.queue(), key)
                .with("id", results.get(0).id())
                .with("expires", session.now() + envelope.dedupWindow())
                .update();
        return results;
    }

    @Override
    public CancelResult cancel(Session session, String queue, String dedupKey) {
        return cancel(session, queue, dedupKey, new HashSet<>());
    }

    /** @param tried the messages already locked, which a read from a snapshot or another connection may still list */
    private CancelResult cancel(Session session, String queue, String dedupKey, Set<Long> tried) {
        Set<Long> waiting = new TreeSet<>();
        boolean running = false;
        for (DedupKeys.Sighting message : dedupKeys.messages(session, queue, dedupKey)) {
            running |= message.state() == State.RUNNING;
            if ((message.state() == State.WAITING || message.state() == State.BLOCKED) && tried.add(message.id())) {
                waiting.add(message.id());
            }
        }
        if (waiting.isEmpty()) {
            return running ? CancelResult.ALREADY_RUNNING : CancelResult.NOT_FOUND;
        }
        dedupKeys.prepareToFree(session, queue, dedupKey);
        List<MessageRow> rows = waiting.stream()
                .flatMap(id -> MessageRow.lock(session, id).stream())
                .toList();
        List<MessageRow> cancelled = rows.stream().filter(MessageRow::isWaiting).toList();
        cancelled.forEach(row -> delete(session, row, dedupKey));
        if (!cancelled.isEmpty()) {
            return CancelResult.CANCELLED;
        }
        // Whoever had the locks may have cancelled the key's message and sent another.
        return rows.stream().anyMatch(row -> row.state() == State.RUNNING)
                ? CancelResult.ALREADY_RUNNING
                : cancel(session, queue, dedupKey, tried);
    }

    private static void delete(Session session, MessageRow row, String dedupKey) {
        session.sql("delete-message").with("id", row.id()).later();
        session.sql("abandon-journal").with("id", row.id()).later();
        Endings.freeDedupKey(session, row.queue(), dedupKey, row.id());
        Endings.nudge(session, row, session.now());
        if (row.wantsReply()) {
            Replies.fail(session, row.id(), "it was cancelled");
        }
    }

    private static List<SendResult> store(Session session, Envelope envelope, List<Content> contents) {
        List<SendResult> results = new ArrayList<>(contents.size());
        List<Sql> chunk = new ArrayList<>();
        long bytes = 0;
        for (Content content : contents) {
            long size = StoredMessage.size(content.payload(), content.headers());
            chunk.add(row(session, envelope, content).with("size", size));
            bytes += size;
            if (chunk.size() == CHUNK_MESSAGES
                    || bytes >= CHUNK_BYTES
                    || results.size() + chunk.size() == contents.size()) {
                Sql.insertAll(chunk).forEach(id -> results.add(new SendResult(id, false)));
                chunk.clear();
                bytes = 0;
            }
        }
        long wakeAt = envelope.wakeAt(session.now());
        if (envelope.startsBlocked() && !envelope.unrouted()) {
            session.sql("nudge")
                    .with("due", wakeAt)
                    .with("queue", envelope.queue())
                    .with("orderingKey", envelope.orderingKey())
                    .with("group", envelope.group())
                    .update();
        }
        session.wake(envelope.queue(), wakeAt);
        return results;
    }

    private static Sql row(Session session, Envelope envelope, Content content) {
        long now = session.now();
        long due = Objects.requireNonNullElse(envelope.at(), now + envelope.delay());
        int routedState = envelope.startsBlocked() ? State.BLOCKED : State.WAITING;
        Long ttl = content.ttl();
        return session.sql("insert-message")
                .with("now", now)
                .with("due", Math.max(due, now))
                .with("expires", ttl == null ? null : due + ttl)
                .with("died", envelope.unrouted() ? now : null)
                .with("reason", envelope.unrouted() ? DeadLetter.Reason.NO_SUBSCRIBER.name() : null)
                .with("state", envelope.unrouted() ? State.DEAD : routedState)
                .with("priority", Priorities.stored(envelope.priority()))
                .with("atMostOnce", content.atMostOnce())
                .with("wantsReply", envelope.wantsReply())
                .with("queue", envelope.queue())
                .with("type", content.type())
                .with("codec", content.payload().codec())
                .with("orderingKey", envelope.orderingKey())
                .with("group", envelope.group())
                .with("dedupKey", envelope.dedupKey())
                .with("headers", content.headers())
                .with("payload", content.payload().bytes());
    }
}
