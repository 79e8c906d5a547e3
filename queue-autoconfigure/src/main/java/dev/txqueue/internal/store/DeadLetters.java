package dev.txqueue.internal.store;

import static java.util.Objects.requireNonNull;

import dev.txqueue.DeadLetter;
import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Limits;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.MessageRow;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.message.SendOptions;
import dev.txqueue.internal.message.State;
import dev.txqueue.internal.message.StoredMessage;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.observation.Outcome;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** How a dead letter stops being one, and the notices through which its listeners hear of it. */
public final class DeadLetters {

    private final Sender sender;
    private final Transitions transitions;

    public DeadLetters(Sender sender, Transitions transitions) {
        this.sender = sender;
        this.transitions = transitions;
    }

    /** The queue of a queue's notices. A dead-letter listener subscribes it to the topic of the same name. */
    public static String noticesOf(String queue) {
        return Limits.RESERVED_PREFIX + "dead." + queue;
    }

    /** A notice has its letter's type and headers, and the letter's id as its payload and its key. */
    static NewMessage notice(String queue, long letter, Content content) {
        String id = Long.toString(letter);
        Encoded payload = new Encoded(JsonPayloadCodec.NAME, id.getBytes(StandardCharsets.UTF_8));
        return NewMessage.toQueue(
                noticesOf(queue),
                SendOptions.NONE.lookupKey(id),
                new Content(content.type(), content.sourceType(), content.headers(), payload));
    }

    /** Tells the dead-letter listeners of messages that have just died. */
    public void notifyOf(Session session, List<StoredMessage> letters) {
        sender.sendNotices(
                session,
                letters.stream()
                        .map(letter -> notice(letter.queue(), letter.id(), letter.content()))
                        .toList());
    }

    /** Redrives those of these locked rows that are dead letters, but for any whose topic still has no subscriber. Returns how many. */
    public int redrive(Session session, List<MessageRow> rows) {
        WorkflowJournal.forgetLastFailures(
                session,
                rows.stream()
                        .filter(row -> DeadLetter.Reason.STEP_FAILED.name().equals(row.deadReason()))
                        .toList());
        List<MessageRow> letters = new ArrayList<>();
        int published = 0;
        for (MessageRow row : rows) {
            if (DeadLetter.Reason.NO_SUBSCRIBER.name().equals(row.deadReason())) {
                published += publishAgain(session, row) ? 1 : 0;
            } else if (row.isDead()) {
                letters.add(row);
            }
        }
        transitions.redrive(session, letters);
        return published + letters.size();
    }

    /** Deletes those of these locked rows that are dead letters, and returns how many. Their listeners still hear of them. */
    public int discard(Session session, List<MessageRow> rows) {
        List<MessageRow> letters = rows.stream().filter(MessageRow::isDead).toList();
        Set<String> awaited = notices(session, letters).stream()
                .map(notice -> requireNonNull(notice.dedupKey()))
                .collect(Collectors.toSet());
        Map<Boolean, List<MessageRow>> byAwaited = letters.stream()
                .collect(Collectors.partitioningBy(letter -> awaited.contains(Long.toString(letter.id()))));
        List<MessageRow> kept = requireNonNull(byAwaited.get(true));
        session.sql("keep-letters").in("ids", MessageRows.ids(kept)).update();
        transitions.deleteKeepingJournal(session, kept, Outcome.CANCELLED);
        transitions.delete(session, requireNonNull(byAwaited.get(false)), Outcome.CANCELLED);
        return letters.size();
    }

    /** Has the notices of moved letters follow them, if the new queue has a dead-letter listener. */
    public void moveNotices(Session session, List<MessageRow> rows, String queue) {
        List<MessageRow> notices =
                notices(session, rows.stream().filter(MessageRow::isDead).toList());
        if (!notices.isEmpty() && !sender.subscribers(session, noticesOf(queue)).isEmpty()) {
            transitions.move(
                    session,
                    MessageRows.tryLock(session, MessageRows.ids(notices)).values().stream()
                            .filter(notice -> notice.state() != State.RUNNING)
                            .toList(),
                    noticesOf(queue));
        }
    }

    /** The notices of these letters that have not been handled. */
    public List<MessageRow> notices(Session session, List<MessageRow> letters) {
        List<MessageRow> notices = new ArrayList<>();
        letters.stream()
                .collect(Collectors.groupingBy(
                        MessageRow::queue,
                        Collectors.mapping(letter -> Long.toString(letter.id()), Collectors.toList())))
                .forEach((queue, keys) -> notices.addAll(session.sql("messages-with-keys")
                        .with("queue", noticesOf(queue))
                        .in("keys", keys)
                        .list(MessageRow::new)));
        return notices;
    }

    private boolean publishAgain(Session session, MessageRow row) {
        if (sender.subscribers(session, row.queue()).isEmpty()) {
            return false;
        }
        SendOptions options = SendOptions.of(row).at(Micros.toInstant(row.dueAt()));
        String key = row.dedupKey();
        if (key != null) {
            options = row.isDebounced()
                    ? SendOptions.of(row).debounce(key, Duration.ZERO, Duration.ZERO)
                    : options.dedupKey(key);
        }
        Content content = MessageRows.read(session, List.of(row.id())).get(0).content();
        sender.send(session, List.of(new NewMessage(row.queue(), true, options, content)));
        transitions.delete(session, List.of(row), Outcome.CANCELLED);
        return true;
    }
}
