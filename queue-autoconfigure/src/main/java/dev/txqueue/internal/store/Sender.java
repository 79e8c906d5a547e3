package dev.txqueue.internal.store;

import static java.util.Objects.requireNonNull;

import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.jdbc.Sessions;
import dev.txqueue.internal.message.MessageCounter;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.observation.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.springframework.dao.CannotAcquireLockException;

/** The one way in. Every new message is routed, inserted as one of a set, counted and announced here. */
public final class Sender {

    /** A duplicate of a message that the sender's snapshot cannot see. */
    private static final SendResult OUT_OF_SIGHT = new SendResult(0, true);

    private static final int MAX_TRIES = 3;

    private final Sending sending;
    private final Subscriptions subscriptions;
    private final Sessions side;
    private final Predicate<Session> hasFixedSnapshot;
    private final QueuePolicies policies;
    private final MessageCounter counter;

    /** @param side for what a sender with a fixed snapshot cannot see */
    public Sender(
            Sending sending,
            Subscriptions subscriptions,
            Sessions side,
            Predicate<Session> hasFixedSnapshot,
            QueuePolicies policies,
            MessageCounter counter) {
        this.sending = sending;
        this.subscriptions = subscriptions;
        this.side = side;
        this.hasFixedSnapshot = hasFixedSnapshot;
        this.policies = policies;
        this.counter = counter;
    }

    /** Returns a result for each message. For one to a topic, that is its first copy's that is no duplicate. */
    public List<SendResult> send(Session session, List<NewMessage> messages) {
        if (messages.stream().noneMatch(NewMessage::toTopic)) {
            return insert(session, messages);
        }
        Map<String, List<String>> subscribers = new HashMap<>();
        List<List<NewMessage>> copies = messages.stream()
                .map(message -> copies(session, message, subscribers))
                .toList();
        Iterator<SendResult> stored =
                insert(session, copies.stream().flatMap(List::stream).toList()).iterator();
        List<SendResult> results = new ArrayList<>();
        List<NewMessage> notices = new ArrayList<>();
        for (List<NewMessage> ofOne : copies) {
            SendResult result = stored.next();
            for (int i = 1; i < ofOne.size(); i++) {
                SendResult next = stored.next();
                result = result.duplicate() && !next.duplicate() ? next : result;
            }
            results.add(result);
            NewMessage first = ofOne.get(0);
            if (first.toTopic()) {
                notices.add(DeadLetters.notice(first.destination(), result.id(), first.content()));
                session.afterCommit(() -> counter.handled(first.destination(), Outcome.DEAD));
            }
        }
        sendNotices(session, notices);
        return results;
    }

    /** Whether {@link #send} is atomic for these without a transaction. */
    public boolean isOneStatement(List<NewMessage> messages) {
        return sending.isOneStatement(messages);
    }

    /** With no subscriber, a message stays addressed to its topic and becomes a dead letter. */
    private List<NewMessage> copies(Session session, NewMessage message, Map<String, List<String>> subscribers) {
        List<String> queues = !message.toTopic()
                ? List.of()
                : subscribers.computeIfAbsent(message.destination(), topic -> subscribers(session, topic));
        return queues.isEmpty()
                ? List.of(message)
                : queues.stream()
                        .map(queue -> NewMessage.toQueue(queue, message.options(), message.content()))
                        .toList();
    }

    /** Sends those notices of dead letters for which there is a listener. */
    void sendNotices(Session session, List<NewMessage> notices) {
        Map<String, Boolean> heard = new HashMap<>();
        insert(
                session,
                notices.stream()
                        .filter(notice -> heard.computeIfAbsent(
                                notice.destination(),
                                topic -> !subscribers(session, topic).isEmpty()))
                        .toList());
    }

    List<String> subscribers(Session session, String topic) {
        return hasFixedSnapshot.test(session)
                ? side.call(fresh -> subscriptions.queuesOf(fresh, topic))
                : subscriptions.queuesOf(session, topic);
    }

    private List<SendResult> insert(Session session, List<NewMessage> messages) {
        if (messages.isEmpty()) {
            return List.of();
        }
        List<SendResult> results = new ArrayList<>(sending.insert(session, messages, policies));
        Map<String, Long> sent = new HashMap<>();
        for (int i = 0; i < messages.size(); i++) {
            NewMessage message = messages.get(i);
            if (results.get(i).equals(OUT_OF_SIGHT)) {
                results.set(i, recheck(session, message, i < messages.size() - 1));
            }
            if (!results.get(i).duplicate()) {
                session.wake(message.destination(), message.options().wakeAt(session.now()));
                sent.merge(message.destination(), 1L, Long::sum);
            }
        }
        session.afterCommit(() -> sent.forEach(counter::sent));
        return results;
    }

    /**
     * A snapshot cannot see whether a newer dedup key has run out, nor delete it, so another connection does.
     *
     * @param overtaken whether later messages of the set have their ids already, which would break a key's order
     */
    private SendResult recheck(Session session, NewMessage message, boolean overtaken) {
        for (int tries = 1; !side.transact(fresh -> keepIfTaken(fresh, message)); tries++) {
            if (tries == MAX_TRIES || (overtaken && message.options().orderingKey() != null)) {
                // At SERIALIZABLE, PostgreSQL reports a taken key and a conflict that has nothing to do with it alike.
                throw new CannotAcquireLockException("A free dedup key of the queue " + message.destination()
                        + " could not be taken. Retry the transaction.");
            }
            SendResult result =
                    sending.insert(session, List.of(message), policies).get(0);
            if (!result.equals(OUT_OF_SIGHT)) {
                return result;
            }
        }
        return OUT_OF_SIGHT;
    }

    /** Returns whether the key is still taken. One that has run out is deleted, unless a sender is replacing it. */
    private static boolean keepIfTaken(Session session, NewMessage message) {
        String key = requireNonNull(message.keyToClaim());
        for (DedupKeys.Holder holder : DedupKeys.read(session, message.destination(), List.of(key))) {
            if (holder.holdsAt(session.now())) {
                return true;
            }
            if (DedupKeys.tryLock(session, message.destination(), key)) {
                DedupKeys.free(session, message.destination(), key, holder.messageId());
            }
        }
        return false;
    }
}
