package dev.txqueue.internal.send;

import dev.txqueue.CancelResult;
import dev.txqueue.Destination;
import dev.txqueue.Limits;
import dev.txqueue.Outbox;
import dev.txqueue.Recurrence;
import dev.txqueue.SendInterceptor;
import dev.txqueue.SendResult;
import dev.txqueue.internal.jdbc.Session;
import dev.txqueue.internal.message.NewMessage;
import dev.txqueue.internal.observation.Traces;
import dev.txqueue.internal.payload.Codecs;
import dev.txqueue.internal.payload.Encoded;
import dev.txqueue.internal.store.Cancellations;
import dev.txqueue.internal.store.Sender;
import dev.txqueue.internal.store.schedule.Schedules;
import dev.txqueue.internal.store.schedule.Timing;
import dev.txqueue.internal.store.workflow.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The {@link Outbox} bean. It checks and encodes, and hands the result to the {@link Sender}. */
public final class DatabaseOutbox implements Outbox, Dispatcher {

    /** The most that one send holds of encoded messages. */
    private static final long MAX_PART_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private static final int MAX_PART_MESSAGES = 5000;

    private final Sender sender;
    private final Cancellations cancellations;
    private final Signals signals;
    private final SendTransactions transactions;
    private final Requests requests;
    private final Codecs codecs;
    private final Supplier<List<SendInterceptor>> interceptors;
    private final Traces traces;

    public DatabaseOutbox(
            Sender sender,
            Cancellations cancellations,
            Signals signals,
            SendTransactions transactions,
            Requests requests,
            Codecs codecs,
            Supplier<List<SendInterceptor>> interceptors,
            Traces traces) {
        this.sender = sender;
        this.cancellations = cancellations;
        this.signals = signals;
        this.transactions = transactions;
        this.requests = requests;
        this.codecs = codecs;
        this.interceptors = interceptors;
        this.traces = traces;
    }

    @Override
    public Destination queue(String name) {
        return DefaultDestination.queue(this, name);
    }

    @Override
    public Destination topic(String name) {
        return DefaultDestination.topic(this, name);
    }

    @Override
    public List<SendResult> send(String destination, int count, Supplier<Stream<Draft>> drafts) {
        return traces.send(destination, count, trace -> {
            Iterator<Draft> rest = drafts.get().iterator();
            List<NewMessage> first = encodePart(rest, trace);
            if (!rest.hasNext()) {
                return first.isEmpty()
                        ? List.of()
                        : transactions.write(session -> sender.send(session, first), sender.isOneStatement(first));
            }
            AtomicBoolean retried = new AtomicBoolean();
            return transactions
                    .write(session -> sendInParts(
                            session,
                            first,
                            retried.getAndSet(true)
                                    ? drafts.get().skip(first.size()).iterator()
                                    : rest,
                            trace))
                    .get();
        });
    }

    @Override
    public <T> CompletableFuture<T> request(Draft request, Class<T> replyType, Duration timeout) {
        if (transactions.isCallersOpen()) {
            throw new IllegalStateException("request cannot be used inside a transaction: the message would not be"
                    + " sent before the commit, so no answer could come");
        }
        return requests.await(
                send(request.destination(), 1, () -> Stream.of(request)).get(0).id(), replyType, timeout);
    }

    @Override
    public CancelResult cancel(String queue, String dedupKey) {
        Limits.destination("The queue's name", queue);
        Limits.key("dedupKey", dedupKey);
        return transactions.write(session -> cancellations.cancel(session, queue, dedupKey));
    }

    @Override
    public boolean signal(String queue, String dedupKey, String name, Object payload) {
        Limits.destination("The queue's name", queue);
        Limits.key("dedupKey", dedupKey);
        Limits.name("The signal's name", name);
        Encoded encoded = codecs.encode("The signal", payload);
        return transactions.write(session -> signals.send(session, queue, dedupKey, name, encoded));
    }

    /** Sends in a transaction of TxQueue's own, which must roll back if this throws. It holds one part at a time. */
    public List<SendResult> send(Session session, DefaultDestination destination, List<?> payloads) {
        return traces.send(destination.name(), payloads.size(), trace -> {
            List<SendResult> results = new ArrayList<>();
            for (int from = 0; from < payloads.size(); from += MAX_PART_MESSAGES) {
                Iterator<Draft> drafts =
                        payloads.subList(from, Math.min(payloads.size(), from + MAX_PART_MESSAGES)).stream()
                                .map(payload -> new Draft(destination, payload))
                                .iterator();
                while (drafts.hasNext()) {
                    results.addAll(sender.send(session, encodePart(drafts, trace)));
                }
            }
            return results;
        });
    }

    /** The ticks carry no trace: that of this call would never end. */
    @Override
    public void schedule(String name, Recurrence recurrence, Draft tick) {
        NewMessage message = encodePart(List.of(tick).iterator(), Map.of()).get(0);
        transactions.write(session -> {
            Schedules.declare(session, name, Timing.of(recurrence), message);
            return true;
        });
    }

    @Override
    public boolean unschedule(String destination, String name) {
        Limits.destination("The destination's name", destination);
        Limits.scheduleName(name);
        return transactions.write(session -> Schedules.remove(session, destination, name));
    }

    private List<NewMessage> encodePart(Iterator<Draft> drafts, Map<String, String> trace) {
        List<NewMessage> part = new ArrayList<>();
        for (long bytes = 0; bytes < MAX_PART_BYTES && drafts.hasNext(); ) {
            Draft draft = drafts.next();
            interceptors.get().forEach(interceptor -> interceptor.beforeSend(draft));
            draft.carry(trace);
            NewMessage message = draft.encode(codecs);
            part.add(message);
            bytes += message.content().size();
        }
        return part;
    }

    /**
     * A later part may still be refused. That undoes the earlier ones, and is thrown only by the returned supplier, so
     * that the caller's transaction stays as usable as after any bad input.
     */
    private Supplier<List<SendResult>> sendInParts(
            Session session, List<NewMessage> first, Iterator<Draft> rest, Map<String, String> trace) {
        Runnable undo = session.savepoint();
        List<SendResult> results = new ArrayList<>();
        for (List<NewMessage> part = first; !part.isEmpty(); ) {
            results.addAll(sender.send(session, part));
            try {
                part = encodePart(rest, trace);
            } catch (RuntimeException refusal) {
                undo.run();
                return () -> {
                    throw refusal;
                };
            }
        }
        return () -> results;
    }
}
