package dev.txqueue.internal.send;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.SendInterceptor;
import dev.txqueue.SendResult;
import dev.txqueue.internal.Store;
import dev.txqueue.internal.jdbc.Micros;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.Content;
import dev.txqueue.internal.message.Envelope;
import dev.txqueue.internal.observation.QueueMeters;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.policy.QueuePolicies;
import dev.txqueue.internal.store.DeadLetters;
import dev.txqueue.internal.store.KeyBusyException;
import dev.txqueue.observation.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The {@link Outbox} bean. Everything that can be refused is refused before the first statement. */
public final class DatabaseOutbox implements Outbox, Dispatcher, AutoCloseable {

    /** A send that commits on its own may be large, or wait for another transaction's dedup key. */
    private static final Duration OWN_COMMIT_DEADLINE = Duration.ofMinutes(1);

    private final Store store;
    private final Codecs codecs;
    private final QueuePolicies policies;
    private final Supplier<List<SendInterceptor>> interceptors;
    private final QueueMeters meters;
    private final Traces traces;
    private final Requests requests;

    public DatabaseOutbox(
            Store store,
            Codecs codecs,
            QueuePolicies policies,
            Supplier<List<SendInterceptor>> interceptors,
            QueueMeters meters,
            Traces traces,
            Duration pollInterval) {
        this.store = store;
        this.codecs = codecs;
        this.policies = policies;
        this.interceptors = interceptors;
        this.meters = meters;
        this.traces = traces;
        this.requests = new Requests(store, codecs, pollInterval);
    }

    @Override
    public Destination queue(String name) {
        return DestinationOptions.queue(this, name);
    }

    @Override
    public Destination topic(String name) {
        return DestinationOptions.topic(this, name);
    }

    @Override
    public List<SendResult> send(DestinationOptions address, List<?> payloads) {
        return insert(address, payloads, false);
    }

    @Override
    public <T> CompletableFuture<T> request(
            DestinationOptions address, Object payload, Class<T> replyType, Duration timeout) {
        if (store.caller().isOpen()) {
            throw new IllegalStateException("request cannot be used inside a transaction: the message would not be"
                    + " sent before the commit, so no answer could come");
        }
        return requests.await(insert(address, List.of(payload), true).get(0).id(), replyType, timeout);
    }

    @Override
    public CancelResult cancel(String queue, String dedupKey) {
        Limits.destination("The queue's name", queue);
        Limits.key("dedupKey", dedupKey);
        return write(session -> {
            CancelResult result = store.sending().cancel(session, queue, dedupKey);
            if (result == CancelResult.CANCELLED) {
                session.afterCommit(() -> meters.of(queue).handled(Outcome.CANCELLED));
            }
            return result;
        });
    }

    @Override
    public void close() {
        requests.close();
    }

    private List<SendResult> insert(DestinationOptions address, List<?> payloads, boolean wantsReply) {
        return traces.send(address.name(), payloads.size(), trace -> insert(address, payloads, wantsReply, trace));
    }

    private List<SendResult> insert(
            DestinationOptions address, List<?> payloads, boolean wantsReply, Map<String, String> trace) {
        List<Content> contents = new ArrayList<>(payloads.size());
        for (Object payload : payloads) {
            Draft draft = new Draft(address, payload);
            interceptors.get().forEach(interceptor -> interceptor.beforeSend(draft));
            draft.carry(trace);
            contents.add(draft.encode(codecs));
        }
        if (contents.isEmpty()) {
            return List.of();
        }
        return write(session -> address.isTopic()
                ? publish(session, address, contents)
                : insert(session, envelope(address, address.name(), wantsReply, false), contents));
    }

    private List<SendResult> publish(Session session, DestinationOptions address, List<Content> contents) {
        List<String> queues = subscribers(session, address.name());
        if (queues.isEmpty()) {
            return setAside(session, address, contents);
        }
        List<List<SendResult>> copies = queues.stream()
                .map(queue -> insert(session, envelope(address, queue, false, false), contents))
                .toList();
        return copies.stream()
                .filter(copy -> !copy.get(0).duplicate())
                .findFirst()
                .orElse(copies.get(0));
    }

    /** Makes dead letters of what no queue is subscribed to, and tells the topic's dead-letter listeners. */
    private List<SendResult> setAside(Session session, DestinationOptions topic, List<Content> contents) {
        List<SendResult> letters = insert(session, envelope(topic, topic.name(), false, true), contents);
        session.afterCommit(
                () -> letters.forEach(letter -> meters.of(topic.name()).handled(Outcome.DEAD)));
        for (String queue : subscribers(session, DeadLetters.noticesOf(topic.name()))) {
            List<Content> notices = IntStream.range(0, letters.size())
                    .mapToObj(i -> DeadLetters.notice(
                            letters.get(i).id(),
                            contents.get(i).type(),
                            contents.get(i).headers()))
                    .toList();
            store.sending().insert(session, Envelope.plain(queue), notices);
        }
        return letters;
    }

    private List<String> subscribers(Session session, String topic) {
        return store.caller().isOpen() && store.caller().hasFixedSnapshot()
                ? store.side().call(fresh -> store.subscriptions().queuesOf(fresh, topic))
                : store.subscriptions().queuesOf(session, topic);
    }

    private List<SendResult> insert(Session session, Envelope envelope, List<Content> contents) {
        List<SendResult> results = store.sending().insert(session, envelope, contents);
        if (!results.get(0).duplicate()) {
            QueueMeters.OfQueue queue = meters.of(envelope.queue());
            int count = results.size();
            session.afterCommit(() -> queue.sent(count));
        }
        return results;
    }

    private <T> T write(Function<Session, T> work) {
        if (!store.caller().isOpen()) {
            store.caller().checkNoneIsHidden();
            return commitAlone(work);
        }
        store.caller().checkWritable();
        return store.caller().join(work);
    }

    /** Waits for a key in short turns, since the key's holder may need one of these connections before it commits. */
    private <T> T commitAlone(Function<Session, T> work) {
        long start = System.nanoTime();
        while (true) {
            try {
                return store.side().within(OWN_COMMIT_DEADLINE).transact(work);
            } catch (KeyBusyException e) {
                if (System.nanoTime() - start > OWN_COMMIT_DEADLINE.toNanos()) {
                    throw e;
                }
            }
        }
    }

    private Envelope envelope(DestinationOptions address, String queue, boolean wantsReply, boolean unrouted) {
        Duration delay = address.timing().delay();
        Instant at = address.timing().at();
        DestinationOptions.Keys keys = address.keys();
        return new Envelope(
                queue,
                delay == null ? 0 : Micros.of(delay),
                at == null ? null : Micros.of(at),
                address.priority(),
                keys.orderingKey(),
                keys.group(),
                keys.dedupKey(),
                keys.dedupKey() == null ? 0 : Micros.of(policies.of(queue).dedupWindow()),
                wantsReply,
                unrouted);
    }
}
